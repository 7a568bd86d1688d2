/* One scrolling, zooming picture of a CallTree, with its pointer and arrow keys. */
import { firstEndingAfter } from "./call-tree.js";
import { blankCanvas, clamp, element, isNotShortcut } from "./dom.js";
import { ROW_HEIGHT, paintScene, pixelsOf, positionAt } from "./flame-paint.js";
/** @import { Box, CallTree } from "./call-tree.js" */
/** @import { Look, Scene } from "./flame-paint.js" */

const ZOOM_MS = 180;

/**
 * @typedef {object} PaneOwner
 * @property {(pane: FlamePane, box: Box) => Look} lookOf
 * @property {(pane: FlamePane, box: Box | null, event: MouseEvent) => void} hovered
 * @property {(pane: FlamePane) => void} selected
 * @property {(pane: FlamePane) => void} zoomed
 */

export class FlamePane {
    #canvas = element("canvas");
    #spacer = element("div");
    #hoverMark = element("div", { class: "flame-mark", hidden: "" });
    #cursorMark = element("div", { class: "flame-mark cursor", hidden: "" });
    #scroller;
    #owner;
    #resizes = new ResizeObserver(() => this.draw());
    /** The stretch of weight on the screen, which trails `zoom` while it is animated. */
    #shown = { left: 0, span: 1 };
    #animation = 0;
    /** @type {{box: Box, room: number} | null} for the next drawing to scroll to */
    #toReveal = null;

    /** @param {CallTree} tree @param {boolean} rootAtTop @param {string} label @param {PaneOwner} owner */
    constructor(tree, rootAtTop, label, owner) {
        this.tree = tree;
        this.rootAtTop = rootAtTop;
        this.zoom = tree.root;
        /** @type {Box | null} */
        this.cursor = null;
        this.#owner = owner;
        this.#shown.span = tree.root.total;
        this.#scroller = element(
            "div",
            {
                class: `flame-scroller${rootAtTop ? "" : " upwards"}`,
                tabindex: "0",
                role: "application",
                "aria-label": `${label}. Arrow keys move between frames and Enter zooms.`,
                scroll: () => this.draw(),
            },
            this.#spacer,
        );
        this.#scroller.onmousemove = (event) => this.#hover(this.#boxUnder(event), event);
        this.#scroller.onmouseleave = (event) => this.#hover(null, event);
        this.#scroller.onclick = (event) => this.#click(event);
        this.#scroller.onkeydown = (event) => this.#key(event);
        const layers = [this.#canvas, this.#hoverMark, this.#cursorMark, this.#scroller];
        this.element = element("div", { class: "flame-pane" }, ...layers);
        this.#resizes.observe(this.#scroller);
    }

    destroy() {
        cancelAnimationFrame(this.#animation);
        this.#resizes.disconnect();
    }

    focus() {
        this.#scroller.focus({ preventScroll: true });
    }

    /** @returns {Scene} */
    #scene() {
        const { clientWidth: width, clientHeight: height, scrollTop } = this.#scroller;
        const scrolled = Math.round(Math.abs(scrollTop));
        return {
            ...this.#shown,
            tree: this.tree,
            width,
            height,
            isMoving: this.#shown.span !== this.zoom.total || this.#shown.left !== this.zoom.left,
            zoomDepth: this.zoom.depth,
            lookOf: (box) => this.#owner.lookOf(this, box),
            rowTop: (depth) => {
                const fromRoot = depth * ROW_HEIGHT - scrolled;
                return this.rootAtTop ? fromRoot : height - ROW_HEIGHT - fromRoot;
            },
        };
    }

    draw() {
        if (!this.#scroller.clientWidth) return;
        if (this.#toReveal) this.#scrollTo(this.#toReveal.box, this.#toReveal.room);
        this.#toReveal = null;
        const scene = this.#scene();
        const rows = paintScene(blankCanvas(this.#canvas, scene.width, scene.height), scene);
        // Never shorter than what is scrolled to, or a zoom would move the rows under the pointer.
        const { scrollTop } = this.#scroller;
        const held = scrollTop ? Math.abs(scrollTop) + scene.height : 0;
        this.#spacer.style.height = `${Math.max(rows * ROW_HEIGHT, held)}px`;
        this.#hoverMark.hidden = true;
        this.#mark(this.#cursorMark, this.cursor);
    }

    /** @param {Box} box @param {number} room the share of the height to have beyond it */
    #scrollTo(box, room) {
        const { clientHeight: height, scrollTop, scrollHeight } = this.#scroller;
        const [fromRoot, scrolled] = [box.depth * ROW_HEIGHT, Math.abs(scrollTop)];
        if (fromRoot >= scrolled && fromRoot + ROW_HEIGHT <= scrolled + height * (1 - room)) return;
        const wanted = Math.max(0, Math.round(fromRoot - height / 4));
        this.#spacer.style.height = `${Math.max(scrollHeight, wanted + height)}px`;
        this.#scroller.scrollTop = this.rootAtTop ? wanted : -wanted;
    }

    /** @param {HTMLElement} mark @param {Box | null} box */
    #mark(mark, box) {
        const scene = this.#scene();
        const { x, width } = pixelsOf(scene, box ?? this.zoom);
        mark.hidden = !box || !(width >= 0);
        const top = scene.rowTop(box?.depth ?? 0);
        const size = `width: ${Math.max(2, width - 1)}px; height: ${ROW_HEIGHT - 1}px`;
        mark.style.cssText = `left: ${x}px; top: ${top}px; ${size}`;
    }

    /**
     * Zooms without telling the owner.
     * @param {Box} box @param {boolean} animated
     * @param {boolean} isPointedAt the box then stays in its row if it can
     */
    setZoom(box, animated, isPointedAt = false) {
        cancelAnimationFrame(this.#animation);
        const from = this.#shown;
        const started = performance.now();
        const isStill = !animated || matchMedia("(prefers-reduced-motion: reduce)").matches;
        this.zoom = box;
        this.#toReveal = { box, room: isPointedAt ? 0.1 : 0.6 };
        const step = () => {
            const time = isStill ? 1 : clamp((performance.now() - started) / ZOOM_MS, 0, 1);
            const eased = 1 - (1 - time) ** 2;
            // The span changes by a constant factor, which the eye takes for a constant speed.
            const span = from.span * (box.total / from.span) ** eased;
            const moved =
                box.total === from.span ? eased : (span - from.span) / (box.total - from.span);
            const left = from.left + (box.left - from.left) * moved;
            this.#shown = time < 1 ? { left, span } : { left: box.left, span: box.total };
            this.draw();
            if (time < 1) this.#animation = requestAnimationFrame(step);
        };
        step();
    }

    /** Zooms and selects, as a click does. @param {Box} box */
    zoomTo(box, isPointedAt = true) {
        this.cursor = box.depth || this.tree.root.method ? box : null;
        this.setZoom(box, true, isPointedAt);
        this.#owner.selected(this);
        this.#owner.zoomed(this);
    }

    /** @param {MouseEvent} event */
    #boxUnder(event) {
        const scene = this.#scene();
        const bounds = this.#scroller.getBoundingClientRect();
        const [x, y] = [event.clientX - bounds.left, event.clientY - bounds.top];
        const row = Math.floor((y - scene.rowTop(0)) / ROW_HEIGHT);
        const depth = this.rootAtTop ? row : -row;
        const box = this.tree.boxAt(depth, positionAt(scene, Math.floor(x)));
        return box.depth === depth && x < scene.width && box.total > 0 ? box : null;
    }

    /** @param {Box | null} box @param {MouseEvent} event */
    #hover(box, event) {
        this.#scroller.style.cursor = box ? "pointer" : "";
        this.#mark(this.#hoverMark, box);
        this.#owner.hovered(this, box, event);
    }

    /** @param {MouseEvent} event */
    #click(event) {
        const box = this.#boxUnder(event);
        this.#hover(null, event);
        if (box) this.zoomTo(box);
    }

    /** The nearest box of the same row inside the zoom. @param {Box} from @param {1 | -1} side */
    #beside(from, side) {
        for (let box = from; box.parent && box.depth > this.zoom.depth; box = box.parent) {
            const siblings = this.tree.childrenOf(box.parent);
            let next = siblings[firstEndingAfter(siblings, box.left) + side];
            if (!next) continue;
            while (next.depth < from.depth && this.tree.childrenOf(next).length)
                next = /** @type {Box} */ (this.tree.childrenOf(next).at(side > 0 ? 0 : -1));
            return next;
        }
        return from;
    }

    /** The heaviest child, or the way back to the zoomed box. @param {Box} box */
    #beyond(box) {
        if (box.depth < this.zoom.depth) return this.zoom.path()[box.depth + 1];
        const children = this.tree.childrenOf(box);
        return children.reduce((a, b) => (b.total > a.total ? b : a), children[0]) ?? box;
    }

    /** @param {KeyboardEvent} event */
    #key(event) {
        const from = this.cursor ?? this.zoom;
        /** @type {Record<string, () => Box>} */
        const moves = {
            ArrowLeft: () => this.#beside(from, -1),
            ArrowRight: () => this.#beside(from, 1),
            [this.rootAtTop ? "ArrowDown" : "ArrowUp"]: () => this.#beyond(from),
            [this.rootAtTop ? "ArrowUp" : "ArrowDown"]: () => from.parent ?? from,
        };
        if (isNotShortcut(event)) return;
        if (event.key === "Enter") this.zoomTo(from);
        else if (event.key === "Backspace") this.zoomTo(this.#widerThanZoom());
        else if (event.key in moves) {
            this.cursor = moves[event.key]();
            this.#toReveal = { box: this.cursor, room: 0.1 };
            this.draw();
            this.#owner.selected(this);
        } else return;
        event.preventDefault();
    }

    #widerThanZoom() {
        return this.zoom.path().findLast((box) => box.total > this.zoom.total) ?? this.tree.root;
    }
}
