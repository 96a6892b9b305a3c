// What a page holds: recordings (rbmcore/offline/recording.py), and a hybrid to draw for (sketchpad.py).

/** The numbers in it are those of pieces of JSON. */
interface Stop {
  epoch: number;
  /** Each view's title and frame. */
  views: [string, number][];
  /** Each unit or row that can be pointed at, and its answer. */
  units: [number, number][];
  rows: [number, number][];
}

interface RecordingData {
  palettes: Record<string, Uint8Array>;
  stops: Stop[];
  texts: string[];
  /** Each tile's length in `tiles`, in four bytes. */
  lengths: Uint8Array;
  tiles: Uint8Array;
}

interface HybridData {
  /** A line for each unit, the relevant ones first, class by class. */
  weights: { integers: Uint8Array; scale: number };
  hiddenBias: number[];
  visibleBias: number[];
  centre: number[];
  /** Empty if the model has none. */
  classBias: number[];
  gaussian: boolean;
  relevantUnits: number;
}

/** How a dataset places its figures: `ImageLayout` in rbmcore/probes/inputs.py. */
interface ImageLayout {
  shape: [number, number];
  paper: number;
  ink: number;
  size: number;
  pen: number;
  centre: [number, number];
  by_mass: boolean;
  binary: boolean;
}

interface SketchpadData {
  model: HybridData;
  /** The model from before fine-tuning, if there was any. */
  generator?: HybridData;
  classNames: string[];
  calibration: number;
  steps: number;
  layout: ImageLayout;
  /** The values of a row that are shown as the darkest and the lightest shade. */
  shades: [number, number];
  frame: Frame;
}
