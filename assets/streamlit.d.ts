// What the app's own scripts get from Streamlit and from ui/shell.py.

/** The argument of a component's default export. */
interface Component<Data> {
  parentElement: HTMLElement | ShadowRoot;
  data: Data;
  setTriggerValue(name: string, value: unknown): void;
  setStateValue(name: string, value: unknown): void;
}

/** The URL's keys whose changes are too slight for a step of Back. */
declare const SLIGHT: string[];
