import { defineInterface, expectArguments, toDictionary, toDomString } from "../webidl.js";
import { elapsedMs } from "../performance/clock.js";
import type { EventTarget } from "./event-target.js";

export interface EventInit {
  bubbles?: boolean;
  cancelable?: boolean;
  composed?: boolean;
}

/** What dispatching reads and writes. */
export interface EventState extends Required<EventInit> {
  type: string;
  target: EventTarget | null;
  isDispatching: boolean;
  isTrusted: boolean;
  isCanceled: boolean;
  isStopped: boolean;
  isStoppedImmediately: boolean;
  isInPassiveListener: boolean;
}

const phases = { NONE: 0, CAPTURING_PHASE: 1, AT_TARGET: 2, BUBBLING_PHASE: 3 };

/** Throws a TypeError for anything but an event. */
export let stateOf: (event: Event) => EventState;

// An own property of each event, so that it cannot be forged on the prototype.
const isTrusted = {
  enumerable: true,
  get(this: Event) {
    return stateOf(this).isTrusted;
  },
};

export class Event {
  declare readonly isTrusted: boolean;
  readonly #state: EventState;
  readonly #timeStamp = elapsedMs();

  static {
    stateOf = (event) => event.#state;
  }

  constructor(type: string, init: EventInit | null = null) {
    expectArguments(arguments.length, 1);
    type = toDomString(type);
    const { bubbles, cancelable, composed } = toDictionary(init);
    this.#state = {
      type,
      bubbles: Boolean(bubbles),
      cancelable: Boolean(cancelable),
      composed: Boolean(composed),
      target: null,
      isDispatching: false,
      isTrusted: false,
      isCanceled: false,
      isStopped: false,
      isStoppedImmediately: false,
      isInPassiveListener: false,
    };
    Object.defineProperty(this, "isTrusted", isTrusted);
  }

  get type(): string {
    return this.#state.type;
  }

  get target(): EventTarget | null {
    return this.#state.target;
  }

  get srcElement(): EventTarget | null {
    return this.#state.target;
  }

  // There is no tree, so an event is only ever at its target.
  get currentTarget(): EventTarget | null {
    return this.#state.isDispatching ? this.#state.target : null;
  }

  get eventPhase(): number {
    return this.#state.isDispatching ? phases.AT_TARGET : phases.NONE;
  }

  composedPath(): EventTarget[] {
    const { isDispatching, target } = this.#state;
    return isDispatching && target ? [target] : [];
  }

  get bubbles(): boolean {
    return this.#state.bubbles;
  }

  get cancelable(): boolean {
    return this.#state.cancelable;
  }

  get composed(): boolean {
    return this.#state.composed;
  }

  get timeStamp(): number {
    return this.#timeStamp;
  }

  stopPropagation(): void {
    this.#state.isStopped = true;
  }

  stopImmediatePropagation(): void {
    this.#state.isStopped = this.#state.isStoppedImmediately = true;
  }

  get cancelBubble(): boolean {
    return this.#state.isStopped;
  }

  set cancelBubble(value: boolean) {
    if (value) this.#state.isStopped = true;
  }

  preventDefault(): void {
    if (this.#state.cancelable && !this.#state.isInPassiveListener) this.#state.isCanceled = true;
  }

  get defaultPrevented(): boolean {
    return this.#state.isCanceled;
  }

  get returnValue(): boolean {
    return !this.#state.isCanceled;
  }

  set returnValue(value: boolean) {
    if (!value) this.preventDefault();
  }

  initEvent(type: string, bubbles = false, cancelable = false): void {
    expectArguments(arguments.length, 1);
    if (this.#state.isDispatching) return;
    Object.assign(this.#state, {
      type: toDomString(type),
      bubbles: Boolean(bubbles),
      cancelable: Boolean(cancelable),
      target: null,
      isTrusted: false,
      isCanceled: false,
      isStopped: false,
      isStoppedImmediately: false,
    });
  }
}
defineInterface(Event, phases);
