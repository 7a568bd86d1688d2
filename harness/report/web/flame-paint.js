/* Draws a CallTree. The work follows the pixels on the screen, not the size of the tree. */
import { firstEndingAfter } from "./call-tree.js";
import { FRAME_INK, methodNameStart, shortNameStart, themeInks } from "./flame-colors.js";
/** @import { Box, CallTree } from "./call-tree.js" */

export const ROW_HEIGHT = 19;
const LABEL_PADDING = 3;
const ELLIPSIS_WIDTH = 11;

/**
 * @typedef {{fill: string, ink?: string}} Look
 * @typedef {object} Scene
 * @property {CallTree} tree
 * @property {number} left the weight at the left edge
 * @property {number} span the weight across the width
 * @property {number} width
 * @property {number} height
 * @property {number} zoomDepth the rows before it are context, and are drawn faint
 * @property {boolean} isMoving the thinnest boxes then go without their children, to keep the pace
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
 * Gives up the package first, then the class, and the method last.
 * @param {CanvasRenderingContext2D} context @param {string} name @param {number} room
 * @returns {[faint: string, text: string]}
 */
function fitLabel(context, name, room) {
    const [classStart, methodStart] = [shortNameStart(name), methodNameStart(name)];
    if (fitText(context, name, room).isWhole)
        return [name.slice(0, classStart), name.slice(classStart)];
    if (fitText(context, name.slice(classStart), room).isWhole) return ["", name.slice(classStart)];
    const method = name.slice(methodStart);
    const fit = fitText(context, method, room);
    if (fit.isWhole) {
        const { length } = fitText(
            context,
            name.slice(classStart),
            room - fit.width - ELLIPSIS_WIDTH,
        );
        return [
            "",
            length < 3 ? method : `${name.slice(classStart, classStart + length)}…${method}`,
        ];
    }
    const { length } = fitText(context, method, room - ELLIPSIS_WIDTH);
    return ["", length < 3 ? "" : `${method.slice(0, length)}…`];
}

/**
 * @param {CanvasRenderingContext2D} context @param {string} name
 * @param {number} x @param {number} y @param {number} room
 */
function paintLabel(context, name, x, y, room) {
    const [faint, text] = fitLabel(context, name, room);
    if (faint) {
        context.globalAlpha = 0.72;
        context.fillText(faint, x, y);
        context.globalAlpha = 1;
    }
    context.fillText(text, x + fitText(context, faint, room).width, y);
}

/** The whole pixels on the screen whose centres are in a box. @param {Scene} scene @param {Box} box */
export function pixelsOf(scene, { left, total }) {
    const scale = scene.width / scene.span;
    const x = Math.max(0, Math.round((left - scene.left) * scale));
    return { x, width: Math.min(scene.width, Math.round((left + total - scene.left) * scale)) - x };
}

/** The weight to the left of a pixel's centre. @param {Scene} scene @param {number} x */
export function positionAt(scene, x) {
    return scene.left + ((x + 0.5) / scene.width) * scene.span;
}

/**
 * @param {CanvasRenderingContext2D} context @param {Scene} scene @param {Box} box
 * @param {number} x @param {number} y @param {number} width
 */
function paintBox(context, scene, box, x, y, width) {
    const { fill, ink = FRAME_INK } = scene.lookOf(box);
    const isContext = box.depth < scene.zoomDepth;
    context.fillStyle = fill;
    // Hairlines are faint too, or a crowd of them would outshine the frames that matter.
    if (isContext || width < 2) context.globalAlpha = isContext ? 0.22 : 0.6;
    context.fillRect(x, y, width > 3 ? width - 1 : width, ROW_HEIGHT - 1);
    if (isContext || width < 2) context.globalAlpha = 1;
    if (width < 28) return;
    context.fillStyle = isContext ? themeInks().onMuted : ink;
    const name = scene.tree.table.names[box.method];
    paintLabel(context, name, x + LABEL_PADDING, y + 13, width - 2 * LABEL_PADDING);
}

/**
 * Each column of pixels shows the stack at its centre. So a crowd of stacks that are too narrow to
 * draw still has its true outline and colours. Returns the number of rows to scroll through.
 * @param {CanvasRenderingContext2D} context @param {Scene} scene
 */
export function paintScene(context, scene) {
    const { tree } = scene;
    const pixelWeight = scene.span / scene.width;
    const isDownwards = scene.rowTop(1) > scene.rowTop(0);
    context.font = "12px system-ui, sans-serif";
    context.fontKerning = "none";
    let rows = 0;
    const open = tree.root.total > 0 ? [tree.root] : [];
    for (let box; (box = open.pop());) {
        const { x, width } = pixelsOf(scene, box);
        const y = scene.rowTop(box.depth);
        const [isAbove, isBelow] = [y <= -ROW_HEIGHT, y >= scene.height];
        if (!isAbove && !isBelow) paintBox(context, scene, box, x, y, width);
        rows = Math.max(rows, box.depth + 1);
        if (scene.isMoving && width < 3) continue;
        if ((scene.isMoving || box.total < pixelWeight) && (isDownwards ? isBelow : isAbove))
            continue;

        const children = tree.childrenOf(box);
        for (let at = x; at < x + width;) {
            const child = children[firstEndingAfter(children, positionAt(scene, at))];
            if (!child) break;
            const pixels = pixelsOf(scene, child);
            const end = pixels.x + pixels.width;
            if (pixels.width > 0 && end > at) open.push(child);
            at = Math.max(end, at + 1);
        }
    }
    return rows;
}
