// What every panel has: a heading, a room whose size it follows, and a button that saves it.

import { button, element, setText } from "./dom.js";

/** @typedef {{ text: string, background: string, grid: string, size: number, family: string }} Look */

/** @template {PanelData} Data */
export class Figure {
  width = 0;
  height = 0;
  /** Of the saved file. */
  format = "PNG";

  /** @param {import("./stage.js").Stage} stage @param {Data} data */
  constructor(stage, data) {
    this.stage = stage;
    this.data = data;
    this.dot = element("i");
    this.title = element("span");
    this.hint = element("p");
    this.saver = button("", () => this.#save());
    this.room = element("div", "room");
    this.heading = element("figcaption", "", element("b", "", this.dot, this.title), this.hint, this.saver);
    this.root = element("figure", data.kind, this.heading, this.room);
    this.sizes = new ResizeObserver(([{ contentRect }]) => {
      this.width = Math.floor(contentRect.width);
      this.height = Math.floor(contentRect.height);
      this.repaint();
    });
    this.sizes.observe(this.room);
  }

  /** @param {Data} data */
  update(data) {
    this.data = data;
    setText(this.title, data.title);
    setText(this.hint, data.hint);
    setText(this.saver, this.format);
    this.root.style.visibility = data.title ? "" : "hidden"; // it only fills a place in a grid
    this.dot.hidden = !data.colour;
    this.dot.style.background = data.colour;
    const offer = `Save “${data.title}” as ${this.format}`;
    if (this.saver.title !== offer) this.saver.ariaLabel = this.saver.title = offer;
    this.repaint();
  }

  repaint() {}

  /** The picture under its heading, as a data: URL. */
  fileAddress() {
    return "";
  }

  #save() {
    const name = `${this.data.title.replace(/[^\p{L}\p{N}]+/gu, "-")}.${this.format}`.toLowerCase();
    Object.assign(element("a"), { href: this.fileAddress(), download: name }).click();
  }

  remove() {
    this.sizes.disconnect();
    this.root.remove();
  }
}
