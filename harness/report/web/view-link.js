/* Keeps a view in the fragment of the address, so that a link restores it and Back undoes a step. */

/** @template {Record<string, string | boolean>} View */
export class ViewLink {
    #defaults;
    #steps;

    /**
     * @param {View} defaults the link holds only what differs from them
     * @param {(keyof View)[]} steps the settings whose change makes an entry in the history
     * @param {(view: View) => void} restore called when the address changes
     */
    constructor(defaults, steps, restore) {
        this.#defaults = defaults;
        this.#steps = steps;
        addEventListener("hashchange", () => restore(this.read()));
    }

    read() {
        const given = new URLSearchParams(location.hash.slice(1));
        const entries = Object.entries(this.#defaults).map(([name, fallback]) => {
            const value = given.get(name);
            if (value === null) return [name, fallback];
            return [name, typeof fallback === "boolean" ? value === "1" : value];
        });
        return /** @type {View} */ (Object.fromEntries(entries));
    }

    /** @param {View} view */
    write(view) {
        const before = this.read();
        const link = new URLSearchParams(location.hash.slice(1));
        for (const [name, value] of Object.entries(view)) {
            if (value === this.#defaults[name]) link.delete(name);
            else link.set(name, typeof value === "boolean" ? String(Number(value)) : value);
        }
        const isStep = this.#steps.some((name) => view[name] !== before[name]);
        history[isStep ? "pushState" : "replaceState"](null, "", `#${link}`);
    }
}
