// The mouse, the finger and the keyboard on a drawing whose parts are named by `data-part`. A part is pressed
// or, if it has a value, dragged up and down. The parts in a `data-group` share one stop of the Tab key.

const PIXELS_PER_UNIT = 20;
/** A press that wanders less than this many pixels is no drag. */
const SLACK = 3;
/** @type {Record<string, number>} */
const NUDGES = { ArrowUp: 0.25, ArrowDown: -0.25, PageUp: 2, PageDown: -2 };
/** @type {Record<string, number>} */
const MOVES = { ArrowLeft: -1, ArrowRight: 1 };

/**
 * @typedef {object} PartListeners
 * @property {(part: string) => void} press
 * @property {(part: string) => number | undefined} value Undefined for a part that cannot be dragged.
 * @property {(part: string, value: number) => void} set
 * @property {() => void} changed Another part is pointed at.
 */

/** @param {Event} event */
const partOf = ({ target }) =>
  /** @type {SVGElement | null} */ (/** @type {Element} */ (target).closest("[data-part]"))?.dataset.part ??
  "";

/** @param {Element} group */
const membersOf = (group) => /** @type {SVGElement[]} */ ([...group.querySelectorAll("[role]")]);

/** @param {SVGElement} root @param {PartListeners} listeners */
export function listenToParts(root, { press, value, set, changed }) {
  let pointed = "";
  /** @type {{ part: string, y: number, start: number, hasMoved: boolean } | null} */
  let drag = null;
  /** The part of each group that last had the focus. @type {Map<string | null, string>} */
  const stops = new Map();

  /** @param {string} part */
  function point(part) {
    if (drag || part === pointed) return;
    pointed = part;
    changed();
  }

  root.addEventListener("pointerover", (event) => point(partOf(event)));
  root.addEventListener("pointerleave", (event) => event.pointerType === "mouse" && point(""));
  root.addEventListener("focusout", () => point(""));
  root.addEventListener("focusin", (event) => {
    const group = /** @type {Element} */ (event.target).closest("[data-group]");
    if (group) stops.set(group.getAttribute("data-group"), partOf(event));
    point(partOf(event));
  });
  root.addEventListener("click", (event) => press(partOf(event)));

  // A finger on a weight drags it. Anywhere else it scrolls the page.
  root.addEventListener(
    "touchstart",
    (event) => value(partOf(event)) !== undefined && event.preventDefault(),
    {
      passive: false,
    },
  );
  root.addEventListener("pointerdown", (event) => {
    const [part, start] = [partOf(event), value(partOf(event))];
    if (start === undefined || event.button || !event.isPrimary) return;
    point(part);
    drag = { part, y: event.clientY, start, hasMoved: false };
    root.setPointerCapture(event.pointerId);
  });
  root.addEventListener("pointermove", ({ clientY, isPrimary }) => {
    if (!drag || !isPrimary) return;
    drag.hasMoved ||= Math.abs(drag.y - clientY) > SLACK;
    if (drag.hasMoved) set(drag.part, drag.start + (drag.y - clientY) / PIXELS_PER_UNIT);
  });
  for (const type of ["pointerup", "pointercancel"]) root.addEventListener(type, () => (drag = null));

  root.addEventListener("keydown", (event) => {
    const [part, target] = [partOf(event), /** @type {SVGElement} */ (event.target)];
    const [now, group] = [value(part), target.closest("[data-group]")];
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    if (event.key === "Enter" || event.key === " ") press(part);
    else if (event.key in NUDGES && now !== undefined) set(part, now + NUDGES[event.key]);
    else if (event.key in MOVES && group) {
      const members = membersOf(group);
      members.at((members.indexOf(target) + MOVES[event.key]) % members.length)?.focus();
    } else return;
    event.preventDefault();
  });

  return {
    pointed: () => pointed,
    isDragging: () => drag !== null,
    /** To be called after each drawing. */
    markTabStops() {
      for (const group of root.querySelectorAll("[data-group]")) {
        const [members, last] = [membersOf(group), stops.get(group.getAttribute("data-group"))];
        const stop = members.find((member) => member.dataset.part === last) ?? members[0];
        for (const member of members) member.tabIndex = member === stop ? 0 : -1;
      }
    },
  };
}
