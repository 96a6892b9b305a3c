// A panel of tiles: units, example rows or samples. A table's rows are heat strips.

import { Panel } from "./panel.js";
import { listenForPointing } from "./pointing.js";
import { oneTile, TileImage, tileSource } from "./tiles.js";

const GUTTER = 2;
const BREAK = 10;
const OUTLINE = "#e08a00";
/** How much of the page's colour covers a unit that is off. */
const VEIL = 0.88;

/** @extends {Panel<MosaicPanelData>} */
export class MosaicPanel extends Panel {
  /** The tiles on the canvas, while nothing is painted over them. @type {TileImage | null} */
  #bare = null;
  /** All of the last data but the shades, as JSON. */
  #shape = "";
  /** Each tile's left, top, width and height on the canvas. @type {number[][]} */
  #places = [];
  /** @type {number | null} */
  #pointed = null;

  /** @param {import("./stage.js").Stage} stage @param {MosaicPanelData} data */
  constructor(stage, data) {
    super(stage, data);
    listenForPointing(this.canvas, {
      indexAt: (x, y) => {
        const index = this.#places.findIndex(
          ([left, top, width, height]) =>
            x >= left && x < left + width + GUTTER && y >= top && y < top + height + GUTTER,
        );
        return index >= 0 && index < this.#pointable ? index : null;
      },
      extent: () => [this.#pointable, this.data.mosaic?.columns ?? 1],
      point: (index) => {
        this.#pointed = index;
        this.canvas.style.cursor =
          stage.listeners.onUnit && index !== null && (this.#unit(index) ?? -1) >= 0 ? "pointer" : "";
        this.#report();
        this.repaint();
      },
      open: (index) => stage.open(this.#unit(index)),
    });
  }

  get #pointable() {
    const { mosaic } = this.data;
    return mosaic ? mosaic.units.length || mosaic.rows.length : 0;
  }

  /** @param {number} index */
  #unit(index) {
    return this.data.mosaic?.units[index] ?? null;
  }

  #report() {
    const [index, { mosaic }] = [this.#pointed, this.data];
    if (index === null || !mosaic || !this.#places[index]) return this.stage.point(null);
    const [left, top, width, height] = this.#places[index];
    // A row's card stands clear of the panel, where the row's other forms are.
    const box = this.inWindow(mosaic.rows.length ? [0, top, this.width, height] : [left, top, width, height]);
    this.stage.point({
      unit: this.#unit(index),
      row: mosaic.rows[index] ?? null,
      box,
      tile: oneTile(mosaic, index),
    });
  }

  /** @param {MosaicPanelData} data */
  update(data) {
    const before = this.#pointed === null ? null : this.#unit(this.#pointed);
    const shape = JSON.stringify({ ...data, mosaic: { ...data.mosaic, pixels: null } });
    if (data.mosaic && this.#bare && shape === this.#shape && !this.stage.activity) {
      this.data = data;
      return this.#bare.paint(data.mosaic, this.stage.palettes[data.mosaic.palette]);
    }
    this.#shape = shape;
    const { width = 3, height = 2, strips = true } = data.mosaic ?? {};
    // On a narrow screen the panel is as high as its tiles and their labels.
    this.root.style.setProperty("--aspect", strips ? "" : String(1 / (height / width + 0.06)));
    super.update(data);
    const tabIndex = this.#pointable ? 0 : -1;
    if (this.canvas.tabIndex !== tabIndex) this.canvas.tabIndex = tabIndex;
    if (this.#pointed !== null && this.#unit(this.#pointed) !== before) this.#report(); // the ranking has changed
  }

  describe() {
    const { mosaic } = this.data;
    if (!mosaic) return "";
    const keys = this.#pointable ? " The arrow keys point at one." : "";
    const enter = this.stage.listeners.onUnit && mosaic.units[0] >= 0 ? " Enter opens it." : "";
    return `${mosaic.lines} by ${mosaic.columns} ${mosaic.strips ? "strips" : "tiles"}.${keys}${enter}`;
  }

  /**
   * Sets the tiles' places, as large as fits beside their labels.
   * @param {MosaicData} mosaic @param {number} left @param {number} top @param {number} bottom
   */
  #arrange(mosaic, left, top, bottom) {
    const { lines, columns, breaks, strips } = mosaic;
    const [, , sourceWidth, sourceHeight] = tileSource(mosaic, 0);
    let across = (this.width - left - BREAK * breaks.length + GUTTER) / columns;
    let down = (this.height - top - bottom + GUTTER) / lines;
    if (strips) down = Math.min(down, 2.5 * this.stage.look.size);
    else {
      const scale = Math.min((across - GUTTER) / sourceWidth, (down - GUTTER) / sourceHeight);
      [across, down] = [scale * sourceWidth + GUTTER, scale * sourceHeight + GUTTER];
    }
    const whole = (/** @type {number} */ length) => Math.floor(length * this.density) / this.density;
    [across, down] = [whole(across), whole(down)];
    const gutter = down > 4 * GUTTER ? GUTTER : 0;
    this.#places = Array.from({ length: lines * columns }, (_, index) => {
      const column = index % columns;
      const x = Math.ceil(left) + column * across + BREAK * breaks.filter((at) => at <= column).length;
      return [x, Math.ceil(top) + Math.floor(index / columns) * down, across - gutter, down - gutter];
    });
  }

  /** @param {CanvasRenderingContext2D} context @param {import("./panel.js").Look} look */
  paint(context, look) {
    const { mosaic } = this.data;
    this.#places = [];
    this.#bare = null;
    if (!mosaic) return;
    const { rowLabels, columnLabels, strips } = mosaic;
    const widest = (/** @type {string[]} */ labels) =>
      Math.max(0, ...labels.map((label) => context.measureText(label).width));
    const left = rowLabels.length ? Math.min(widest(rowLabels), this.width / 3) + 6 : 0;
    const upright = strips && widest(columnLabels) > (this.width - left) / columnLabels.length;
    const labelled = columnLabels.length ? 1.4 * look.size : 0;
    const bottom = upright ? Math.min(widest(columnLabels), this.height / 4) + 6 : 0;
    if (this.width < 2 * left + 20 || this.height < 2 * labelled + 20) return;
    this.#arrange(mosaic, left, upright ? 0 : labelled, bottom);
    this.#paintTiles(context, look, mosaic);

    const [first, last] = [this.#places[0], this.#places[this.#places.length - 1]];
    const height = last[1] + last[3] - first[1];
    context.fillStyle = look.text;
    context.textAlign = "right";
    const stride = Math.ceil((0.85 * look.size * rowLabels.length) / height);
    rowLabels.forEach((label, at) => {
      const y = first[1] + ((at + 0.5) * height) / rowLabels.length;
      if (at % stride === 0) context.fillText(fitted(context, label, left - 6), left - 5, y, left - 5);
    });
    const pitch = strips ? first[2] / columnLabels.length : first[2] + GUTTER;
    columnLabels.forEach((label, at) => {
      const x = strips ? first[0] + (at + 0.5) * pitch : this.#places[at][0] + first[2] / 2;
      if (upright && at % Math.ceil(look.size / pitch)) return;
      context.save();
      context.translate(
        Math.max(x, upright ? 0 : Math.min(widest([label]), pitch + BREAK) / 2),
        upright ? first[1] + height + 4 : labelled / 2,
      );
      if (upright) context.rotate(Math.PI / 2);
      context.textAlign = upright ? "left" : "center";
      const room = upright ? bottom - 5 : pitch - 3 + (mosaic.breaks.includes(at + 1) ? BREAK : 0);
      context.fillText(fitted(context, label, room), 0, 0, room);
      context.restore();
    });
  }

  /** @param {CanvasRenderingContext2D} context @param {import("./panel.js").Look} look @param {MosaicData} mosaic */
  #paintTiles(context, look, mosaic) {
    const { activity } = this.stage;
    const tiles = new TileImage(context, mosaic, this.#places, look.background);
    tiles.paint(mosaic, this.stage.palettes[mosaic.palette]);
    if (context.canvas === this.canvas && !activity && this.#pointed === null) this.#bare = tiles;
    context.fillStyle = look.background;
    this.#places.forEach(([x, y, width, height], index) => {
      const on = activity && mosaic.units[index] >= 0 ? activity[mosaic.units[index]] / 255 : null;
      if (on !== null) {
        context.globalAlpha = VEIL * (1 - on);
        context.fillRect(x, y, width, height);
        context.globalAlpha = 1;
      }
      if (index === this.#pointed || (on ?? 0) > 0.5) {
        context.lineWidth = 2;
        context.strokeStyle = index === this.#pointed ? OUTLINE : this.data.colour || look.text;
        context.strokeRect(x + 1, y + 1, width - 2, height - 2);
      }
    });
  }
}

/**
 * The label, cut short if squeezing it into `room` would make it hard to read.
 * @param {CanvasRenderingContext2D} context @param {string} label @param {number} room
 */
function fitted(context, label, room) {
  const share = (1.5 * room) / context.measureText(label).width;
  const letters = [...label];
  return share >= 1
    ? label
    : `${letters.slice(0, Math.max(Math.floor(share * letters.length) - 1, 1)).join("")}…`;
}
