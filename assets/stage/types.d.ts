// The frames that Python sends (rbmcore/stage/wire.py), and the requests that the stage makes for them.

interface Heading {
  title: string;
  hint: string;
  colour: string;
}

/** Tiles of shades from 0 to 254, one clear pixel (255) apart. */
interface MosaicData {
  pixels: Uint8Array;
  width: number;
  height: number;
  palette: string;
  /** Whether it is a table's heat strips, which may be stretched to any shape. */
  strips: boolean;
  lines: number;
  columns: number;
  rowLabels: string[];
  columnLabels: string[];
  /** The columns before which there is a wider gap. */
  breaks: number[];
  /** The unit, or else the example row, that each tile shows, in reading order. A twin's are negative. */
  units: number[];
  rows: number[];
}

interface MosaicPanelData extends Heading {
  kind: "mosaic";
  mosaic: MosaicData | null;
}

interface LineData {
  name: string;
  colour: string;
  style: "solid" | "dashed" | "dotted" | "faint";
  points: [number, number][];
}

interface CurvesData extends Heading {
  kind: "curves";
  lines: LineData[];
  marks: [number, string][];
  end: number;
  axis: { low: number; high: number; step: number; unit: string };
  best: [number, number] | null;
}

interface MapData extends Heading {
  kind: "map";
  /** From -1 to 1. */
  points: [number, number][];
  classes: number[];
  rows: number[];
  legend: { name: string; colour: string }[];
}

interface DrawingData extends Heading {
  kind: "drawing";
  uri: string;
}

interface MachineWeights {
  /** A list for each hidden unit, with a weight for each pixel. */
  weights: number[][];
  hiddenBias: number[];
  visibleBias: number[];
  /** One for each label. A model with no label has a single 0. */
  classBias: number[];
}

/** Neighbouring hidden units: those of one class, or with no `label` those that all classes share. */
interface Block {
  name: string;
  colour: string;
  label: number | null;
  size: number;
}

/** A term of the loss, with the numbers of the blocks that it acts on. */
interface Term {
  text: string;
  blocks: number[];
  isOn: boolean;
}

interface Example {
  x: number[];
  label: number;
  colour: string;
  /** Of all the data, for an exact machine. */
  share: number;
  /** The hidden units' answers without the label, and with it. */
  features: number[];
  h: number[];
  /** The whole image as a data: URL, or "". */
  picture: string;
}

interface MachineData extends Heading {
  kind: "machine";
  /** Whether this is the whole model, and not a few of its units. */
  isExact: boolean;
  weights: MachineWeights;
  blocks: Block[];
  terms: Term[];
  examples: Example[];
  /** The image's lines and columns, and the place in it of each pixel that is drawn. */
  shape: number[];
  pixels: number[];
  pixelNames: string[];
  unitNames: string[];
}

type PanelData = MosaicPanelData | CurvesData | MapData | DrawingData | MachineData;

/** A panel's number, or several parts that share a width or a height. */
type Layout = number | { down: boolean; parts: Layout[]; shares: number[] };

interface StatusData {
  epoch: number;
  progress: string;
  activity: string;
  share: number;
  invitation: string;
  scores: { label: string; text: string; apart: boolean; concealed: boolean }[];
  badge: string;
  notes: string[];
  verdicts: { word: string; holds: boolean | null; says: string; figures: string }[];
}

/** What is known about the unit or the row that is pointed at. */
interface Answer {
  title: string;
  text: string;
  pictures: { label: string; mosaic: MosaicData }[];
  bars: [string, number][];
  /** How strongly the row switches on each unit, from 0 to 255. */
  activity: Uint8Array | null;
}

interface Frame {
  palettes?: Record<string, Uint8Array>;
  /** Names the run. Rewinding and pointing do not carry over to another. */
  run: string;
  layout: Layout;
  /** Null for a panel that is as it was in the last frame. */
  panels: (PanelData | null)[];
  status: StatusData;
  /** The epoch of the pictures, if they are rewound. */
  rewound: number | null;
  canBranch: boolean;
  answer: Answer | null;
  /** Changes whenever the controls around the stage are out of date. */
  state: string;
}

interface Wanted {
  epoch: number | null;
  unit: number | null;
  row: number | null;
}

/** A tile or a point, with its place in the window. */
interface Target {
  unit: number | null;
  row: number | null;
  box: DOMRect;
  /** The tile as it is painted, to enlarge where the source has no more to say. */
  tile?: MosaicData;
}

/** Where frames come from: a socket, or a recording. It calls `Stage.show` with each. */
interface Source {
  ask(wanted: Wanted): void;
}
