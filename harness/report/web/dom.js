/* What every page needs from the document: elements, embedded data and the theme. */

/**
 * Makes an element. Strings among the children become text nodes, never markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | EventListener>} [attributes] a function listens to that event
 * @param {(Node | string)[]} children
 */
export function element(tag, attributes = {}, ...children) {
    const made = document.createElement(tag);
    for (const [name, value] of Object.entries(attributes)) {
        if (typeof value === "function") made.addEventListener(name, value);
        else made.setAttribute(name, value);
    }
    made.append(...children);
    return made;
}

/** @param {string} label @param {string} title @param {() => void} click */
export function button(label, title, click) {
    return element("button", { type: "button", title, click }, label);
}

/** @param {string} color @param {string} label */
export function swatch(color, label) {
    return element("span", { class: "swatch", style: `--color: ${color}` }, label);
}

/**
 * Sizes a canvas for the screen's pixels and clears it. Drawing is then in CSS pixels.
 * @param {HTMLCanvasElement} canvas @param {number} width @param {number} height
 */
export function blankCanvas(canvas, width, height) {
    const ratio = window.devicePixelRatio;
    const [columns, rows] = [Math.round(width * ratio), Math.round(height * ratio)];
    if (canvas.width !== columns || canvas.height !== rows) {
        Object.assign(canvas, { width: columns, height: rows });
        Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
    }
    const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    context.setTransform(ratio, 0, 0, ratio, 0, 0);
    context.clearRect(0, 0, width, height);
    return context;
}

/** @param {string} text */
export function fromBase64(text) {
    const binary = atob(text);
    const bytes = new Uint8Array(binary.length);
    for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
    return bytes;
}

/**
 * The JSON that page_add_data() embedded under a name.
 * @param {string} name
 * @returns {Promise<any>}
 */
export async function pageData(name) {
    const block = /** @type {HTMLScriptElement} */ (document.getElementById(`data-${name}`));
    if (block.type === "application/json") return JSON.parse(block.text);
    const packed = new Blob([fromBase64(block.text)]).stream();
    return new Response(packed.pipeThrough(new DecompressionStream("gzip"))).json();
}

/** Whether a key press belongs to a text field or to the browser. @param {KeyboardEvent} event */
export function isNotShortcut(event) {
    const isTyping = event.target instanceof Element && event.target.matches("input, select");
    return isTyping || event.ctrlKey || event.metaKey || event.altKey;
}

/** @param {number} value @param {number} low @param {number} high */
export function clamp(value, low, high) {
    return Math.max(low, Math.min(high, value));
}

const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

export function isDark() {
    return document.documentElement.dataset.theme === "dark";
}

/** Sends "themechange" to the document, for canvases to draw again. @param {boolean} dark */
function setTheme(dark) {
    document.documentElement.dataset.theme = dark ? "dark" : "light";
    document.dispatchEvent(new Event("themechange"));
}

export function toggleTheme() {
    setTheme(!isDark());
}

systemIsDark.addEventListener("change", () => setTheme(systemIsDark.matches));
setTheme(systemIsDark.matches);
