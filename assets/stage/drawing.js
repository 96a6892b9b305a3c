// A panel that shows a finished picture, such as a batch's graphs.

import { Panel } from "./panel.js";

/** @extends {Panel<DrawingData>} */
export class DrawingPanel extends Panel {
  #image = new Image();

  /** @param {DrawingData} data */
  update(data) {
    const image = Object.assign(new Image(), { src: data.uri });
    image.onload = () => {
      if (this.data !== data) return;
      this.#image = image;
      this.repaint();
    };
    super.update(data);
  }

  /** @param {CanvasRenderingContext2D} context */
  paint(context) {
    const { width, height } = this.#image;
    const scale = Math.min(this.width / width, this.height / height);
    if (width) context.drawImage(this.#image, 0, 0, scale * width, scale * height);
  }
}
