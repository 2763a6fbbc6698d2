import { defineInterface, expectArguments, toDictionary } from "../webidl.js";
import { Event, type EventInit, stateOf } from "./event.js";

export interface CustomEventInit extends EventInit {
  detail?: unknown;
}

export class CustomEvent extends Event {
  #detail: unknown;

  constructor(type: string, init: CustomEventInit | null = null) {
    expectArguments(arguments.length, 1);
    super(type, init);
    const { detail = null } = toDictionary(init);
    this.#detail = detail;
  }

  get detail(): unknown {
    return this.#detail;
  }

  initCustomEvent(type: string, bubbles = false, cancelable = false, detail: unknown = null): void {
    expectArguments(arguments.length, 1);
    if (stateOf(this).isDispatching) return;
    this.initEvent(type, bubbles, cancelable);
    this.#detail = detail;
  }
}
defineInterface(CustomEvent);
