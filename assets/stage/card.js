// The card beside the pointer: a unit enlarged, a row's P(y|x), or the curves' values.

import { clamp, element } from "./dom.js";
import { colourIn } from "./tiles.js";

const MARGIN = 10;

export class Card {
  root = element("div", "card");

  /** @param {import("./stage.js").Stage} stage */
  constructor(stage) {
    this.stage = stage;
    this.root.role = "tooltip";
    this.hide();
  }

  hide() {
    this.root.hidden = true;
  }

  /** @param {DOMRect} box @param {Answer} answer */
  showAnswer(box, { title, text, pictures, bars }) {
    const figures = pictures.map(({ label, mosaic }) => {
      const canvas = element("canvas", mosaic.strips ? "strips" : "");
      colourIn(canvas, mosaic, this.stage.palettes[mosaic.palette]);
      return element("div", "", canvas, element("small", "", label));
    });
    const lines = bars.flatMap(([name, share]) => {
      const bar = element("i");
      bar.style.width = `${100 * share}%`;
      return [
        element("span", "", name),
        element("span", "", bar),
        element("span", "", `${(100 * share).toFixed(0)} %`),
      ];
    });
    const shown = element("div", "pictures", ...figures, element("div", "bars", ...lines));
    this.#show(box, element("b", "", title), shown, element("small", "", text));
  }

  /** @param {DOMRect} box @param {string} title @param {[string, string][]} values @param {string} text */
  showValues(box, title, values, text) {
    const table = element("div", "values", ...values.flat().map((cell) => element("span", "", cell)));
    this.#show(box, element("b", "", title), table, element("small", "", text));
  }

  /** To the right of `box` if there is room, or else to its left, or else below. @param {DOMRect} box @param {Node[]} parts */
  #show(box, ...parts) {
    const { root } = this;
    root.replaceChildren(...parts);
    root.hidden = false;
    const { width, height } = root.getBoundingClientRect();
    const beside = [box.right + MARGIN, box.left - MARGIN - width].find(
      (x) => x >= 0 && x + width < innerWidth,
    );
    const above = box.bottom + MARGIN + height > innerHeight;
    const y = beside !== undefined ? box.top : above ? box.top - MARGIN - height : box.bottom + MARGIN;
    root.style.left = `${beside ?? clamp(box.left, 0, innerWidth - width)}px`;
    root.style.top = `${clamp(y, 0, innerHeight - height - MARGIN)}px`;
  }
}
