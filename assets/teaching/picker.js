// A mosaic whose tiles are buttons. It reports the value of the one that is pressed.
export default function ({ parentElement, data, setTriggerValue }) {
  const grid = parentElement.querySelector(".grid");
  grid.setAttribute("aria-label", data.alt);
  grid.style.backgroundImage = `url(${data.picture})`;
  grid.style.gridTemplate = `repeat(${data.lines}, 1fr) / repeat(${data.columns}, 1fr)`;
  grid.style.aspectRatio = data.aspect ?? "auto";
  grid.style.height = data.aspect ? "auto" : `${data.lines * 1.25}rem`;
  grid.style.maxWidth = data.aspect ? `${data.lines * 3.6 * data.aspect}rem` : "none";
  // Buttons are kept from one run to the next, so that the keyboard's focus stays where it was.
  while (grid.children.length > data.tiles.length) grid.lastChild.remove();
  data.tiles.forEach(([value, name], place) => {
    const button = grid.children[place] ?? grid.appendChild(document.createElement("button"));
    button.title = name;
    button.dataset.caption = data.aspect ? "" : name; // heat strips do not speak for themselves
    button.setAttribute("aria-label", name);
    button.setAttribute("aria-pressed", value === data.chosen);
    button.onclick = () => setTriggerValue("picked", value);
  });
}
