// A mosaic whose tiles are buttons. It reports the value of the one that is pressed.

/**
 * @typedef {object} Tiles
 * @property {string} alt
 * @property {string} picture
 * @property {number} lines
 * @property {number} columns
 * @property {number | null} aspect
 * @property {[number, string][]} tiles Each one's value and name.
 * @property {number} chosen
 */

/** @param {Component<Tiles>} component */
export default function ({ parentElement, data, setTriggerValue }) {
  const grid = /** @type {HTMLElement} */ (parentElement.querySelector(".grid"));
  grid.setAttribute("aria-label", data.alt);
  grid.style.backgroundImage = `url(${data.picture})`;
  grid.style.gridTemplate = `repeat(${data.lines}, 1fr) / repeat(${data.columns}, 1fr)`;
  grid.style.aspectRatio = String(data.aspect ?? "auto");
  grid.style.height = data.aspect ? "auto" : `${data.lines * 1.25}rem`;
  grid.style.maxWidth = data.aspect ? `${data.lines * 3.6 * data.aspect}rem` : "none";
  // Heat strips do not speak for themselves, so their names stand beside them.
  grid.classList.toggle("strips", !data.aspect);
  grid.style.setProperty(
    "--gutter",
    `min(${0.4 * Math.max(...data.tiles.map(([, name]) => name.length)) + 0.8}rem, 45%)`,
  );
  // Buttons are kept from one run to the next, so that the keyboard's focus stays where it was.
  while (grid.children.length > data.tiles.length) grid.lastChild?.remove();
  data.tiles.forEach(([value, name], place) => {
    const button =
      grid.querySelectorAll("button")[place] ?? grid.appendChild(document.createElement("button"));
    button.title = name;
    button.setAttribute("aria-label", name);
    button.setAttribute("aria-pressed", String(value === data.chosen));
    button.onclick = () => setTriggerValue("picked", value);
  });
}
