// Starts an offline page, and keeps what is on screen in its address: #set=lam:5&view=Weights&epoch=20.

import { button } from "../stage/dom.js";
import { Stage } from "../stage/stage.js";
import { find } from "./elements.js";
import { Player } from "./player.js";
import { Recording, unpack } from "./recording.js";
import { Sketchpad } from "./sketchpad.js";

const DRAW = "Draw";

/** The recordings by name. Any page has one called "", and a lesson has one more for each changed setting. */
const holders = new Map(
  [...document.querySelectorAll("script.recording")].map((one) => [one.getAttribute("data-take") ?? "", one]),
);
const drawing = document.querySelector("script.drawing");
const settings = [...document.querySelectorAll("select")];
const viewButtons = find("#views", HTMLElement);
const stage = new Stage(find("#stage", HTMLElement));

/** @type {Player | undefined} */
let player;
/** @type {Promise<Sketchpad> | undefined} */
let sketchpad;
/** The names of the recording and of the view on show. */
let [take, view] = ["", ""];

function writeAddress() {
  if (!player || location.protocol === "about:") return; // a frame in a notebook has no address
  const state = Object.entries({ set: take, view, epoch: String(player.epoch) });
  history.replaceState(null, "", `#${new URLSearchParams(state.filter(([, text]) => text))}`);
}

/** Gives its player, unless another was chosen while it was being read. @param {string} name */
async function open(name) {
  take = holders.has(name) ? name : "";
  for (const select of settings)
    select.value = [...select.options].some(({ value }) => value === take) ? take : "";
  const opened = take;
  const recording = new Recording(await unpack(/** @type {Element} */ (holders.get(take))));
  if (take !== opened) return undefined;
  player?.seek(0);
  player = new Player(stage, recording, writeAddress);
  const titles = drawing ? [...recording.views, DRAW] : recording.views;
  const choose = (/** @type {string} */ title) => {
    showView(title);
    writeAddress();
  };
  viewButtons.replaceChildren(...titles.map((title) => button(title, () => choose(title))));
  viewButtons.hidden = titles.length < 2;
  showView(titles.includes(view) ? view : titles[0]);
  return player;
}

/** @param {string} title */
function showView(title) {
  if (!player) return;
  const { source } = player;
  view = title;
  for (const one of viewButtons.children) one.ariaPressed = String(one.textContent === view);
  document.body.classList.toggle("is-drawing", view === DRAW);
  if (drawing && view === DRAW) {
    player.seek(source.stop);
    if (!sketchpad) sketchpad = unpack(drawing).then((data) => new Sketchpad(data, source.recording));
  } else source.view = source.recording.views.indexOf(view);
  stage.point(null); // which also has the source paint
}

/** A lesson opens before its first epoch, and any other page at its end. */
async function readAddress() {
  const asked = new URLSearchParams(location.hash.slice(1));
  const epoch = Number.parseFloat(asked.get("epoch") ?? "");
  view = asked.get("view") ?? "";
  const opened = await open(asked.get("set") ?? "");
  if (Number.isFinite(epoch)) opened?.seek(opened.source.recording.nearest(epoch));
  else opened?.seek(document.body.classList.contains("lesson") ? 0 : opened.last);
}

for (const select of settings) {
  select.addEventListener("change", async () => {
    (await open(select.value))?.play(0);
    writeAddress();
  });
}
addEventListener("hashchange", readAddress);
await readAddress();
find("#loading", HTMLElement).remove();
