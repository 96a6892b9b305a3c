// A square to draw on with a mouse, a pen or a finger. It reports strokes as points from 0 to 1.
const MOST_POINTS = 4000;

/** @typedef {number[][][]} Strokes */
/** @typedef {HTMLCanvasElement & { strokes: Strokes, pointer: number | null }} Square */

/**
 * @typedef {object} Sketch
 * @property {Strokes} strokes
 * @property {string} alt
 * @property {string} background
 * @property {string} colour
 * @property {number} width The pen's, as a share of the square's.
 * @property {string} invitation
 */

/** @param {Component<Sketch>} component */
export default function ({ parentElement, data, setStateValue }) {
  const canvas = /** @type {Square} */ (parentElement.querySelector("canvas"));
  const invitation = /** @type {Element} */ (parentElement.querySelector("p"));
  const [undo, clear] = parentElement.querySelectorAll("button");
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  canvas.strokes ??= data.strokes;
  canvas.setAttribute("aria-label", data.alt);
  canvas.style.backgroundImage = data.background ? `url(${data.background})` : "none";

  function paint() {
    const side = canvas.width;
    pen.clearRect(0, 0, side, side);
    Object.assign(pen, {
      strokeStyle: data.colour,
      lineWidth: data.width * side,
      lineCap: "round",
      lineJoin: "round",
    });
    for (const stroke of canvas.strokes) {
      pen.beginPath();
      pen.moveTo(stroke[0][0] * side, stroke[0][1] * side);
      for (const [across, down] of stroke) pen.lineTo(across * side + 0.01, down * side);
      pen.stroke();
    }
    undo.disabled = clear.disabled = !canvas.strokes.length;
    invitation.textContent = canvas.strokes.length ? "" : data.invitation;
  }

  /** @param {PointerEvent} event */
  function extend(event) {
    const box = canvas.getBoundingClientRect();
    const share = (/** @type {number} */ value) => Math.round(Math.min(Math.max(value, 0), 1) * 1000) / 1000;
    canvas.strokes
      .at(-1)
      ?.push([share((event.clientX - box.left) / box.width), share((event.clientY - box.top) / box.height)]);
    paint();
  }

  /** @param {Strokes} strokes */
  function report(strokes) {
    canvas.strokes = strokes;
    paint();
    setStateValue("strokes", structuredClone(strokes));
  }

  const hasRoom = () => canvas.strokes.flat().length < MOST_POINTS;
  canvas.onpointerdown = (event) => {
    if (event.button || !event.isPrimary || !hasRoom()) return;
    canvas.setPointerCapture(event.pointerId);
    canvas.pointer = event.pointerId;
    canvas.strokes = [...canvas.strokes, []];
    extend(event);
  };
  canvas.onpointermove = (event) => {
    if (canvas.pointer === event.pointerId && hasRoom()) extend(event);
  };
  canvas.onpointerup = canvas.onpointercancel = (event) => {
    if (canvas.pointer !== event.pointerId) return;
    canvas.pointer = null;
    report(canvas.strokes);
  };
  undo.onclick = () => report(canvas.strokes.slice(0, -1));
  clear.onclick = () => report([]);
  paint();
}
