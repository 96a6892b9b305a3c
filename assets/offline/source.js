// Frames from a recording. As in the lab, dragging on a curve rewinds the pictures and leaves the curves.

/** @implements {Source} */
export class RecordedSource {
  /** @type {Wanted} */
  #wanted = { epoch: null, unit: null, row: null };
  /** The numbers of the panels that the stage has. @type {number[]} */
  #shown = [];
  stop = 0;
  view = 0;

  /** @param {import("../stage/stage.js").Stage} stage @param {import("./recording.js").Recording} recording */
  constructor(stage, recording) {
    this.stage = stage;
    this.recording = recording;
  }

  /** @param {Wanted} wanted */
  ask(wanted) {
    this.#wanted = wanted;
    queueMicrotask(() => this.stage.source === this && this.show()); // the stage may ask while it paints
  }

  show() {
    const { recording, view } = this;
    const { epoch } = this.#wanted;
    const pictured = epoch === null ? this.stop : Math.min(recording.nearest(epoch), this.stop);
    const [now, then] = [recording.frame(this.stop, view), recording.frame(pictured, view)];
    const charts = now.panels.filter((number) => recording.isChart(number));
    const before = this.#shown;
    this.#shown = then.panels.map((number) =>
      recording.isChart(number) ? (charts.shift() ?? number) : number,
    );
    this.stage.show({
      ...then,
      palettes: before.length ? undefined : recording.palettes,
      status: now.status,
      panels: this.#shown.map((number, at) => (number === before[at] ? null : recording.panel(number))),
      rewound: pictured < this.stop ? recording.stops[pictured].epoch : null,
      answer: recording.answer(pictured, this.#wanted),
    });
  }
}
