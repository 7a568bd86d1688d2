/* Draws a CallTree. The work follows the pixels on the screen, not the size of the tree. */
import { firstEndingAfter } from "./call-tree.js";
import { FRAME_INK, shortNameStart, themeInks } from "./flame-colors.js";
/** @import { Box, CallTree } from "./call-tree.js" */

export const ROW_HEIGHT = 19;
/** In pixels. Neighbours that are narrower are drawn as one, without their children. */
const NARROWEST = 0.6;
const LABEL_PADDING = 4;

/**
 * @typedef {{fill: string, ink?: string}} Look
 * @typedef {object} Scene
 * @property {CallTree} tree
 * @property {number} left the weight at the left edge
 * @property {number} span the weight across the width
 * @property {number} width
 * @property {number} height
 * @property {number} zoomDepth the rows before it are context, and are drawn faint
 * @property {(depth: number) => number} rowTop
 * @property {(box: Box) => Look} lookOf
 */

/** @type {Map<string, number>} */
const characterWidths = new Map();

/**
 * How much of a text fits. Summing characters is far cheaper than measuring each label.
 * @param {CanvasRenderingContext2D} context @param {string} text @param {number} room
 */
function fitText(context, text, room) {
    let [length, width] = [0, 0];
    for (const character of text) {
        let next = characterWidths.get(character);
        if (next === undefined)
            characterWidths.set(character, (next = context.measureText(character).width));
        if (width + next > room) break;
        width += next;
        length += character.length;
    }
    return { length, width, isWhole: length === text.length };
}

/**
 * Gives up the package first, then the class's tail, and the method last.
 * @param {CanvasRenderingContext2D} context @param {string} name
 * @param {number} x @param {number} y @param {number} room
 */
function paintLabel(context, name, x, y, room) {
    const start = shortNameStart(name);
    let text = name.slice(start);
    const fit = fitText(context, text, room);
    const prefix = fitText(context, name.slice(0, start), room - fit.width);
    if (!fit.isWhole) {
        const method = start ? text.slice(text.lastIndexOf(".") + 1) : "";
        const tail = fitText(context, method, room - 45);
        const kept = tail.isWhole && method !== text ? tail : { length: 0, width: 0 };
        const head = fitText(context, text, room - kept.width - 11);
        if (head.length < 2) return;
        text = `${text.slice(0, head.length)}…${method.slice(0, kept.length)}`;
    } else if (start && prefix.isWhole) {
        context.globalAlpha = 0.72;
        context.fillText(name.slice(0, start), x, y);
        context.globalAlpha = 1;
        x += prefix.width;
    }
    context.fillText(text, x, y);
}

/** The part of a stretch of weight that is on the screen. @param {Scene} scene @param {number} left @param {number} total */
export function pixelsOf(scene, left, total) {
    const scale = scene.width / scene.span;
    const x = Math.max(0, (left - scene.left) * scale);
    return { x, width: Math.min(scene.width, (left + total - scene.left) * scale) - x };
}

/** @param {CanvasRenderingContext2D} context @param {Scene} scene @param {Box} box @param {number} total */
function paintBox(context, scene, box, total) {
    const y = scene.rowTop(box.depth);
    if (y <= -ROW_HEIGHT || y >= scene.height) return;
    const { x, width } = pixelsOf(scene, box.left, total);
    const { fill, ink = FRAME_INK } = scene.lookOf(box);
    const isContext = box.depth < scene.zoomDepth;
    const isCrowd = total !== box.total;
    context.fillStyle = fill;
    if (isContext || isCrowd) context.globalAlpha = isCrowd ? 0.55 : 0.22;
    context.fillRect(x, y, width > 3 ? width - 1 : width, ROW_HEIGHT - 1);
    context.globalAlpha = 1;
    if (width < 28 || isCrowd) return;
    context.fillStyle = isContext ? themeInks().onMuted : ink;
    const name = scene.tree.table.names[box.method];
    paintLabel(context, name, x + LABEL_PADDING, y + 13, width - 2 * LABEL_PADDING);
}

/**
 * Returns the number of rows that the scene has at this zoom.
 * @param {CanvasRenderingContext2D} context @param {Scene} scene
 */
export function paintScene(context, scene) {
    const { tree, left, span } = scene;
    const narrowest = (span / scene.width) * NARROWEST;
    context.font = "12px system-ui, sans-serif";
    context.fontKerning = "none";
    let rows = 0;
    const open = tree.root.total > 0 ? [tree.root] : [];
    for (let box; (box = open.pop());) {
        paintBox(context, scene, box, box.total);
        const children = tree.childrenOf(box);
        rows = Math.max(rows, box.depth + (children.length ? 2 : 1));
        for (let i = firstEndingAfter(children, left); children[i]?.left < left + span;) {
            const first = children[i];
            if (first.total >= narrowest) {
                open.push(children[i++]);
                continue;
            }
            // Whatever ends within `narrowest` of a start is itself too narrow, and is leapt over.
            while (children[i]?.total < narrowest && children[i].left < left + span)
                i = Math.max(i + 1, firstEndingAfter(children, children[i].left + narrowest));
            const last = children[i - 1];
            paintBox(context, scene, first, last.left + last.total - first.left);
        }
    }
    return rows;
}
