// A panel that is painted on a canvas, which follows its size and the theme.

import { contextOf, element } from "./dom.js";
import { Figure } from "./figure.js";

/** Pixels for each of the screen's in a saved picture, so that it is sharp on a slide. */
const SAVED_DENSITY = 3;

/** @typedef {import("./figure.js").Look} Look */

/** @template {PanelData} Data @extends {Figure<Data>} */
export class Panel extends Figure {
  density = 1;

  /** @param {import("./stage.js").Stage} stage @param {Data} data */
  constructor(stage, data) {
    super(stage, data);
    this.canvas = element("canvas");
    this.canvas.role = "img";
    this.room.append(this.canvas);
  }

  /** @param {Data} data */
  update(data) {
    super.update(data);
    const description = `${data.title}. ${data.hint} ${this.describe()}`.trim();
    if (this.canvas.ariaLabel !== description) this.canvas.ariaLabel = description;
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

  fileAddress() {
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
    return canvas.toDataURL();
  }

  /** A rectangle of the canvas, in the window. @param {number[]} rectangle */
  inWindow([left, top, width, height]) {
    const { x, y } = this.canvas.getBoundingClientRect();
    return new DOMRect(x + left, y + top, width, height);
  }
}
