// Frames from a live run. The next is asked for when the last is painted, so a slow link skips frames
// and never queues them. A hidden tab paints nothing, and so asks for none.

import { decode } from "./wire.js";

const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 4000;
/** The server answers within five seconds even when nothing has changed. */
const SILENCE_MS = 20000;
const LOST = "The connection to the server is lost, so this picture stands still. Trying again…";

/** @implements {Source} */
export class SocketSource {
  /** @type {WebSocket | undefined} */
  #socket;
  /** @type {Wanted} */
  #wanted = { epoch: null, unit: null, row: null };
  #retry = FIRST_RETRY_MS;
  #timer = 0;

  /**
   * @param {import("./stage.js").Stage} stage
   * @param {URL} address
   * @param {string} key The server gives this tab its run for it.
   */
  constructor(stage, address, key) {
    this.stage = stage;
    this.address = address;
    this.key = key;
    this.#connect();
  }

  /** @param {Wanted} wanted */
  ask(wanted) {
    this.#wanted = wanted;
    this.#send(wanted);
  }

  close() {
    clearTimeout(this.#timer);
    if (this.#socket) {
      this.#socket.onopen = this.#socket.onmessage = this.#socket.onclose = null;
      this.#socket.close();
    }
  }

  /** @param {object} message */
  #send(message) {
    if (this.#socket?.readyState === WebSocket.OPEN) this.#socket.send(JSON.stringify(message));
  }

  #askForNext() {
    this.#send({ ...this.#wanted, next: true });
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#lose(), SILENCE_MS);
  }

  #connect() {
    const socket = new WebSocket(this.address);
    this.#socket = socket;
    socket.binaryType = "arraybuffer";
    socket.onclose = () => this.#lose();
    socket.onopen = () => {
      socket.send(this.key);
      this.#askForNext();
    };
    socket.onmessage = ({ data }) => {
      clearTimeout(this.#timer);
      this.#retry = FIRST_RETRY_MS;
      requestAnimationFrame(() => {
        if (socket.readyState !== WebSocket.OPEN) return;
        this.stage.alert("");
        if (data.byteLength) this.stage.show(decode(data));
        this.#askForNext();
      });
    };
  }

  #lose() {
    this.close();
    this.stage.alert(LOST);
    this.stage.listeners.onLost?.();
    this.#timer = setTimeout(() => this.#connect(), this.#retry);
    this.#retry = Math.min(2 * this.#retry, LONGEST_RETRY_MS);
  }
}
