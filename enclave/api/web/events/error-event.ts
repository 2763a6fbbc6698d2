import { defineInterface, expectArguments, toDictionary, toDomString, toUsvString } from "../webidl.js";
import { Event, type EventInit } from "./event.js";

export interface ErrorEventInit extends EventInit {
  message?: string;
  filename?: string;
  lineno?: number;
  colno?: number;
  error?: unknown;
}

export class ErrorEvent extends Event {
  readonly #message: string;
  readonly #filename: string;
  readonly #lineno: number;
  readonly #colno: number;
  readonly #error: unknown;

  constructor(type: string, init: ErrorEventInit | null = null) {
    expectArguments(arguments.length, 1);
    super(type, init);
    const { colno = 0, error, filename = "", lineno = 0, message = "" } = toDictionary(init);
    this.#message = toDomString(message);
    this.#filename = toUsvString(filename);
    this.#lineno = lineno >>> 0;
    this.#colno = colno >>> 0;
    this.#error = error;
  }

  get message(): string {
    return this.#message;
  }

  get filename(): string {
    return this.#filename;
  }

  get lineno(): number {
    return this.#lineno;
  }

  get colno(): number {
    return this.#colno;
  }

  get error(): unknown {
    return this.#error;
  }
}
defineInterface(ErrorEvent);
