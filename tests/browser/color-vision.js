/* How far apart two colours look to people with and without red-green colour blindness. */

/** Machado, Oliveira and Fernandes (2009), at full severity, on linear RGB. */
export const VISIONS = {
    typical: [1, 0, 0, 0, 1, 0, 0, 0, 1],
    protanopia: [
        0.152286, 1.052583, -0.204868, 0.114503, 0.786281, 0.099216, -0.003882, -0.048116, 1.051998,
    ],
    deuteranopia: [
        0.367322, 0.860646, -0.227968, 0.280085, 0.672501, 0.047413, -0.01182, 0.04294, 0.968881,
    ],
    tritanopia: [
        1.255528, -0.076749, -0.178779, -0.078411, 0.930809, 0.147602, 0.004733, 0.691367, 0.3039,
    ],
};

/** Linear sRGB to XYZ, with each row divided by the D65 white. */
const TO_XYZ = [0.4339, 0.3762, 0.1899, 0.2126, 0.7152, 0.0722, 0.0177, 0.1095, 0.8728];

/** @param {number[]} matrix @param {number[]} vector */
function transform(matrix, vector) {
    return [0, 3, 6].map((row) =>
        Math.max(
            0,
            vector.reduce((sum, value, i) => sum + value * matrix[row + i], 0),
        ),
    );
}

/** @param {string} color "#rrggbb" */
function linear(color) {
    return [1, 3, 5]
        .map((at) => parseInt(color.slice(at, at + 2), 16) / 255)
        .map((value) => (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4));
}

/** CIE76: about 2 is just noticeable. @param {string} a @param {string} b @param {number[]} vision */
export function colorDistance(a, b, vision) {
    const [first, second] = [a, b].map((color) => {
        const [x, y, z] = transform(TO_XYZ, transform(vision, linear(color))).map(Math.cbrt);
        return [116 * y, 500 * (x - y), 200 * (y - z)];
    });
    return Math.hypot(...first.map((value, i) => value - second[i]));
}

/** As WCAG defines it. @param {string} light @param {string} dark */
export function contrast(light, dark) {
    const [high, low] = [light, dark].map((color) => transform(TO_XYZ, linear(color))[1] + 0.05);
    return high / low;
}
