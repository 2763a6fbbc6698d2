import { defineInterface, expectInternal, internal } from "./webidl.js";

const languages = Object.freeze(["en-US"]);

/** The same on every machine: a function runs on one thread, and learns nothing of its host here. */
export class Navigator {
  constructor(key: unknown = undefined) {
    expectInternal(key);
  }

  get userAgent(): string {
    return "tfaas";
  }

  get platform(): string {
    return "Linux x86_64";
  }

  get hardwareConcurrency(): number {
    return 1;
  }

  get language(): string {
    return "en-US";
  }

  get languages(): readonly string[] {
    return languages;
  }
}
defineInterface(Navigator);

export const navigator = new Navigator(internal);
