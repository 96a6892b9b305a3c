// What every panel has: a heading, a canvas that follows its size and the theme, and a button that saves it.

import { button, contextOf, element, setText } from "./dom.js";

/** Pixels for each of the screen's in a saved picture, so that it is sharp on a slide. */
const SAVED_DENSITY = 3;

/** @typedef {{ text: string, background: string, grid: string, size: number, family: string }} Look */

/** @template {PanelData} Data */
export class Panel {
  width = 0;
  height = 0;
  density = 1;

  /** @param {import("./stage.js").Stage} stage @param {Data} data */
  constructor(stage, data) {
    this.stage = stage;
    this.data = data;
    this.dot = element("i");
    this.title = element("span");
    this.hint = element("p");
    this.saver = button("PNG", () => this.save());
    this.canvas = element("canvas");
    this.canvas.role = "img";
    const heading = element("figcaption", "", element("b", "", this.dot, this.title), this.hint, this.saver);
    this.root = element("figure", data.kind, heading, element("div", "room", this.canvas));
    this.sizes = new ResizeObserver(([{ contentRect }]) => {
      this.width = Math.floor(contentRect.width);
      this.height = Math.floor(contentRect.height);
      this.repaint();
    });
    this.sizes.observe(/** @type {Element} */ (this.canvas.parentElement));
  }

  /** @param {Data} data */
  update(data) {
    this.data = data;
    setText(this.title, data.title);
    setText(this.hint, data.hint);
    this.root.style.visibility = data.title ? "" : "hidden"; // it only fills a place in a grid
    this.dot.hidden = !data.colour;
    this.dot.style.background = data.colour;
    const description = `${data.title}. ${data.hint} ${this.describe()}`.trim();
    if (this.canvas.ariaLabel !== description) {
      this.canvas.ariaLabel = description;
      this.saver.ariaLabel = this.saver.title = `Save “${data.title}” as a PNG`;
    }
    this.repaint();
  }

  /** What the picture shows, for those who cannot see it. */
  describe() {
    return "";
  }

  repaint() {
    if (!this.width || !this.height) return;
    const { canvas } = this;
    this.density = devicePixelRatio;
    const width = Math.round(this.width * this.density);
    const height = Math.round(this.height * this.density);
    if (canvas.width !== width || canvas.height !== height) {
      Object.assign(canvas, { width, height });
      Object.assign(canvas.style, { width: `${this.width}px`, height: `${this.height}px` });
    }
    const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d", { alpha: false }));
    context.setTransform(this.density, 0, 0, this.density, 0, 0);
    this.#paintOn(context);
  }

  /** @param {CanvasRenderingContext2D} context */
  #paintOn(context) {
    const look = this.stage.look;
    context.save();
    context.fillStyle = look.background;
    context.fillRect(0, 0, this.width + 1, this.height + 1);
    context.fillStyle = look.text;
    context.font = `${look.size}px ${look.family}`;
    context.textBaseline = "middle";
    this.paint(context, look);
    context.restore();
  }

  /** @param {CanvasRenderingContext2D} _context @param {Look} _look */
  paint(_context, _look) {}

  save() {
    const { background, text, size, family } = this.stage.look;
    const top = 4 * size;
    const canvas = element("canvas");
    canvas.width = SAVED_DENSITY * (this.width + 2 * size);
    canvas.height = SAVED_DENSITY * (this.height + top + size);
    const context = contextOf(canvas);
    context.fillStyle = background;
    context.fillRect(0, 0, canvas.width, canvas.height);
    context.scale(SAVED_DENSITY, SAVED_DENSITY);
    context.fillStyle = text;
    context.font = `600 ${1.2 * size}px ${family}`;
    context.fillText(this.data.title, size, 1.8 * size, this.width);
    context.font = `${size}px ${family}`;
    context.fillText(this.data.hint, size, 3.2 * size, this.width);
    context.translate(size, top);
    this.density = SAVED_DENSITY;
    this.#paintOn(context);
    this.density = devicePixelRatio;
    const name = this.data.title.replace(/[^\p{L}\p{N}]+/gu, "-").toLowerCase();
    Object.assign(element("a"), { href: canvas.toDataURL(), download: `${name}.png` }).click();
  }

  /** A rectangle of the canvas, in the window. @param {number[]} rectangle */
  inWindow([left, top, width, height]) {
    const { x, y } = this.canvas.getBoundingClientRect();
    return new DOMRect(x + left, y + top, width, height);
  }

  remove() {
    this.sizes.disconnect();
    this.root.remove();
  }
}
