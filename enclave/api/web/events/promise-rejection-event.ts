import { defineInterface, expectArguments, toDictionary, isObject } from "../webidl.js";
import { Event, type EventInit } from "./event.js";

export interface PromiseRejectionEventInit extends EventInit {
  promise?: object;
  reason?: unknown;
}

export class PromiseRejectionEvent extends Event {
  readonly #promise: object;
  readonly #reason: unknown;

  constructor(type: string, init: PromiseRejectionEventInit) {
    expectArguments(arguments.length, 2);
    super(type, init);
    const { promise, reason } = toDictionary(init);
    if (!isObject(promise)) throw new TypeError("A PromiseRejectionEvent needs a promise");
    this.#promise = promise;
    this.#reason = reason;
  }

  get promise(): object {
    return this.#promise;
  }

  get reason(): unknown {
    return this.#reason;
  }
}
defineInterface(PromiseRejectionEvent);
