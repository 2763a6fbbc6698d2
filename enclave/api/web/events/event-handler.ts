import { isObject } from "../webidl.js";
import { EventTarget } from "./event-target.js";
import type { Event } from "./event.js";

export type EventHandler = ((event: Event) => unknown) | null;

/** The state behind an attribute such as `onabort`. A new handler keeps the old one's place among the listeners. */
export class HandlerSlot {
  #handler: EventHandler = null;

  constructor(
    readonly target: EventTarget,
    readonly type: string,
  ) {}

  get handler(): EventHandler {
    return this.#handler;
  }

  set handler(handler: EventHandler) {
    this.#handler = isObject(handler) ? handler : null;
    const method = this.#handler ? "addEventListener" : "removeEventListener";
    EventTarget.prototype[method].call(this.target, this.type, this.#listener);
  }

  protected invoke(handler: (...args: unknown[]) => unknown, event: Event): void {
    if (handler.call(this.target, event) === false) event.preventDefault();
  }

  readonly #listener = (event: Event): void => {
    if (typeof this.#handler === "function") this.invoke(this.#handler as () => unknown, event);
  };
}
