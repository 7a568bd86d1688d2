/* The colours of frames. They follow from the name and kind alone, so a method looks the same in
 * every graph. The palette differs in lightness and along blue-yellow, which red-green colour
 * blindness keeps. */
import { isDark, pageData } from "./dom.js";

/** @type {{label: string, color: string}[]} by kind of frame */
export const FRAME_KINDS = await pageData("palette");

/** The class that was allocated or locked. It stands out in every colouring. */
export const OBJECT_KIND = 8;

export const FRAME_INK = "#10151c";
export const CHANGE_COLORS = { less: "#5b9fe3", same: "#e9e9e6", more: "#ee8248" };

const LIGHT_INKS = { match: "#a3127f", onMatch: "#ffffff", muted: "#eceef1", onMuted: "#5d6570" };
const DARK_INKS = { match: "#c4219b", onMatch: "#ffffff", muted: "#262b33", onMuted: "#b0b8c3" };

export function themeInks() {
    return isDark() ? DARK_INKS : LIGHT_INKS;
}

/** @param {string} from @param {string} to @param {number} share of `to` */
export function mixColors(from, to, share) {
    const channels = [1, 3, 5].map((at) => {
        const [a, b] = [from, to].map((color) => parseInt(color.slice(at, at + 2), 16));
        return Math.round(a + (b - a) * share)
            .toString(16)
            .padStart(2, "0");
    });
    return `#${channels.join("")}`;
}

/** Where "Class.method" begins in a Java frame's name; 0 in any other. @param {string} name */
export function shortNameStart(name) {
    return /^(?:[a-z_][a-z\d_]*[./])+(?=[A-Z$])/.exec(name)?.[0].length ?? 0;
}

/** Where the method begins after its class, in Java or C++; else 0. @param {string} name */
export function methodNameStart(name) {
    const start = shortNameStart(name);
    const owner = /^(?:[A-Z$][^\s(]*\.(?!\d)|\w[^\s(]*::)/.exec(name.slice(start))?.[0] ?? "";
    return start + owner.length;
}

/** The library of a Java frame, such as "io.netty" or "org.apache.kafka". @param {string} name */
export function libraryOf(name) {
    const parts = name.slice(0, shortNameStart(name)).split(/[./]/).slice(0, -1);
    if (/^(java|javax|jdk|sun)$/.test(parts[0])) return "JDK";
    return parts.slice(0, /^(apache|google|eclipse|github)$/.test(parts[1]) ? 3 : 2).join(".");
}

/** FNV-1a. @param {string} text */
function hashText(text) {
    let hash = 0x811c9dc5;
    for (let i = 0; i < text.length; i++) hash = Math.imul(hash ^ text.charCodeAt(i), 0x01000193);
    return hash >>> 0;
}

const LIBRARY_COLORS = [1, 3, 4, 5, 6, 7].map((kind) => FRAME_KINDS[kind].color);

/** @param {string} library */
export function libraryColor(library) {
    if (!library) return FRAME_KINDS[0].color;
    if (library === "JDK") return FRAME_KINDS[2].color;
    return LIBRARY_COLORS[hashText(library) % LIBRARY_COLORS.length];
}

/** A shade for each package, so that the step from one to the next shows. @param {string} color @param {string} name */
export function shadeByPackage(color, name) {
    const step = hashText(name.slice(0, shortNameStart(name) || name.indexOf("::"))) % 5;
    return mixColors(color, "#ffffff", step * 0.03);
}

const CHANGE_STEPS = [-4, -3, -2, -1, 0, 1, 2, 3, 4].map((step) =>
    mixColors(CHANGE_COLORS.same, CHANGE_COLORS[step < 0 ? "less" : "more"], Math.abs(step) / 4),
);

/** Full colour at double or half. @param {number} before @param {number} after */
export function changeColor(before, after) {
    const change = (after - before) / Math.max(before, after) || 0;
    return CHANGE_STEPS[4 + Math.sign(change) * Math.min(4, Math.round(Math.abs(change) * 8))];
}
