// The Play button and the slider, which move a stage through a recording.

import { clamp, setText } from "../stage/dom.js";
import { find } from "./elements.js";
import { RecordedSource } from "./source.js";

/** How long a whole recording plays, and the least and most time for one stop. */
const LENGTH_MS = 8000;
const SHORTEST_MS = 180;
const LONGEST_MS = 900;

export class Player {
  #button = find("#play", HTMLButtonElement);
  #slider = find("#epoch", HTMLInputElement);
  #timer = 0;

  /**
   * @param {import("../stage/stage.js").Stage} stage
   * @param {import("./recording.js").Recording} recording
   * @param {() => void} onRest Called when it has come to stand at another stop.
   */
  constructor(stage, recording, onRest) {
    this.stage = stage;
    this.onRest = onRest;
    this.source = new RecordedSource(stage, recording);
    this.last = recording.stops.length - 1;
    stage.point(null);
    stage.rewind(Infinity);
    stage.source = this.source;
    this.#slider.max = String(this.last);
    this.#slider.disabled = this.#button.disabled = !this.last;
    this.#slider.oninput = () => this.seek(this.#slider.valueAsNumber);
    this.#slider.onchange = onRest;
    this.#button.onclick = (event) => {
      if (event.detail > 1) return; // a double click counts as one
      if (this.#timer) this.pause();
      else this.play();
    };
  }

  get epoch() {
    return this.source.recording.stops[this.source.stop].epoch;
  }

  /** Stops playing, and shows that stop. @param {number} stop */
  seek(stop) {
    clearTimeout(this.#timer);
    this.#timer = 0;
    this.source.stop = stop;
    this.stage.rewind(Infinity);
    this.source.show();
    this.#slider.value = String(stop);
    this.#slider.ariaValueText = `Epoch ${this.epoch}`;
    setText(this.#button, stop === this.last ? "↺ Replay" : "▶ Play");
  }

  play(stop = this.source.stop === this.last ? 0 : this.source.stop + 1) {
    this.seek(stop);
    if (stop === this.last) return this.onRest();
    const { stops } = this.source.recording;
    const share = (stops[stop + 1].epoch - this.epoch) / stops[this.last].epoch;
    this.#timer = setTimeout(() => this.play(), clamp(share * LENGTH_MS, SHORTEST_MS, LONGEST_MS));
    setText(this.#button, "❚❚ Pause");
  }

  pause() {
    this.seek(this.source.stop);
    this.onRest();
  }
}
