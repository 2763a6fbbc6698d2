import { defineInterface, expectArguments, toDictionary, toDomString, toSequence, toUsvString } from "../webidl.js";
import { Event, type EventInit } from "../events/event.js";
import { MessagePort } from "./message-channel.js";

export interface MessageEventInit extends EventInit {
  data?: unknown;
  origin?: string;
  lastEventId?: string;
  source?: MessagePort | null;
  ports?: readonly MessagePort[];
}

export class MessageEvent extends Event {
  readonly #data: unknown;
  readonly #origin: string;
  readonly #lastEventId: string;
  readonly #source: MessagePort | null;
  readonly #ports: readonly MessagePort[];

  constructor(type: string, init: MessageEventInit | null = null) {
    expectArguments(arguments.length, 1);
    super(type, init);
    const { data = null, lastEventId = "", origin = "", ports = [], source = null } = toDictionary(init);
    this.#data = data;
    this.#origin = toUsvString(origin);
    this.#lastEventId = toDomString(lastEventId);
    this.#source = source === null ? null : toPort(source);
    this.#ports = Object.freeze(toSequence(ports).map(toPort));
  }

  get data(): unknown {
    return this.#data;
  }

  get origin(): string {
    return this.#origin;
  }

  get lastEventId(): string {
    return this.#lastEventId;
  }

  get source(): MessagePort | null {
    return this.#source;
  }

  get ports(): readonly MessagePort[] {
    return this.#ports;
  }
}
defineInterface(MessageEvent);

function toPort(value: unknown): MessagePort {
  if (!(value instanceof MessagePort)) throw new TypeError("Expected a MessagePort");
  return value;
}
