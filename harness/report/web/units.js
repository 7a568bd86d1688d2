/* Quantities as people read them: about three significant digits, as in the terminal. */

/**
 * What the weights of a graph mean.
 * @typedef {object} Measure
 * @property {"count" | "seconds" | "bytes"} unit
 * @property {number} scale how much of the unit a weight of 1 stands for
 * @property {string | null} [counted] what a weight of 1 is, such as "samples", if it is a count
 * @property {string | null} [per] what values are divided by, such as "message"
 */

/** @type {Record<string, [number, string][]>} */
const UNIT_STEPS = {
    seconds: [[1, "s"], [1e-3, "ms"], [1e-6, "µs"], [1e-9, "ns"]], // prettier-ignore
    bytes: [[2 ** 40, "TiB"], [2 ** 30, "GiB"], [2 ** 20, "MiB"], [1024, "KiB"], [1, "B"]], // prettier-ignore
};

/** @param {number} count */
export function formatCount(count) {
    const digits = Math.abs(count) < 100 ? { maximumSignificantDigits: 3 } : {};
    // Adding 0 drops the sign of -0.
    return (count + 0).toLocaleString("en-US", { maximumFractionDigits: 0, ...digits });
}

/** @param {number} value @param {Measure["unit"]} unit */
export function formatQuantity(value, unit) {
    if (unit === "count") return formatCount(value);
    const steps = UNIT_STEPS[unit];
    if (value === 0) return unit === "seconds" ? "0 s" : "0 B";
    const smallest = steps[steps.length - 1];
    const step = steps.find(([size]) => Math.abs(value) >= size * 0.9995) ?? smallest;
    const scaled = value / step[0];
    const isWhole = (step === smallest && Number.isInteger(scaled)) || Math.abs(scaled) >= 99.95;
    return `${isWhole ? formatCount(scaled) : scaled.toPrecision(3)} ${step[1]}`;
}

/** A share that is not nothing never reads as 0%. @param {number} part @param {number} whole */
export function formatShare(part, whole) {
    const percent = whole > 0 ? (100 * part) / whole : 0;
    if (percent > 0 && percent < 0.005) return "<0.01%";
    return `${percent.toFixed(percent > 0 && percent < 9.995 ? 2 : 1)}%`;
}

/** "1.25 s", for a column. @param {number} weight @param {Measure} measure */
export function formatWeight(weight, measure) {
    return formatQuantity(weight * measure.scale, measure.unit);
}

/** @param {number} difference @param {Measure} measure */
export function formatChange(difference, measure) {
    const sign = ["−", "", "+"][Math.sign(difference) + 1];
    return sign + formatWeight(Math.abs(difference), measure);
}

/** "1.25 s per message (125 samples)". @param {number} weight @param {Measure} measure */
export function describeWeight(weight, measure) {
    const { unit, scale, counted, per } = measure;
    const count = `${formatCount(weight)} ${weight === 1 ? counted?.replace(/s$/, "") : counted}`;
    if (counted && unit === "count" && scale === 1) return count;
    return (
        formatWeight(weight, measure) + (per ? ` per ${per}` : "") + (counted ? ` (${count})` : "")
    );
}
