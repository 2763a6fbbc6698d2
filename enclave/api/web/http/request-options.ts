import { AbortController, AbortSignal } from "../events/abort.js";
import { URL } from "../url/url.js";
import { toDomString } from "../webidl.js";
import { toChoice } from "./convert.js";
import { tokenPattern } from "./headers.js";

const choices = {
  cache: ["default", "no-store", "reload", "no-cache", "force-cache", "only-if-cached"],
  credentials: ["omit", "same-origin", "include"],
  duplex: ["half"],
  mode: ["same-origin", "no-cors", "cors"],
  priority: ["high", "low", "auto"],
  redirect: ["follow", "error", "manual"],
  referrerPolicy: [
    ...["", "no-referrer", "no-referrer-when-downgrade", "same-origin", "origin", "strict-origin"],
    ...["origin-when-cross-origin", "strict-origin-when-cross-origin", "unsafe-url"],
  ],
} as const;

/** The options that a request only remembers. All but `redirect` and `integrity` matter in a browser alone. */
export type RequestOptions = { -readonly [Key in keyof typeof choices]?: (typeof choices)[Key][number] } & {
  integrity?: string;
  keepalive?: boolean;
  referrer?: string;
};

/** Those of them that `init` sets. */
export function toRequestOptions(init: RequestOptions & { window?: null }): RequestOptions {
  const options: RequestOptions = {};
  for (const key of Object.keys(choices) as (keyof typeof choices)[]) {
    const value = init[key];
    if (value !== undefined) Object.assign(options, { [key]: toChoice(value, choices[key], key) });
  }
  const { integrity, keepalive, referrer, window } = init;
  if (window != null) throw new TypeError("window must be null");
  if (integrity !== undefined) options.integrity = toDomString(integrity);
  if (keepalive !== undefined) options.keepalive = Boolean(keepalive);
  if (referrer !== undefined) options.referrer = referrer === "" ? "" : new URL(referrer).href;
  return options;
}

export function toMethod(value: unknown): string {
  const method = toDomString(value);
  if (!tokenPattern.test(method)) throw new TypeError(`${JSON.stringify(method)} is not a valid method`);
  if (/^(?:connect|trace|track)$/i.test(method)) throw new TypeError(`The method ${method} is not allowed`);
  return /^(?:delete|get|head|options|post|put)$/i.test(method) ? method.toUpperCase() : method;
}

/** Takes the signal of a package's own AbortController too, as Node does. */
export function toSignal(signal: AbortSignal): AbortSignal {
  if ((signal as unknown) instanceof AbortSignal) return signal;
  if (typeof signal.aborted !== "boolean" || typeof signal.addEventListener !== "function") {
    throw new TypeError("signal must be an AbortSignal");
  }
  const controller = new AbortController();
  if (signal.aborted) controller.abort(signal.reason);
  else signal.addEventListener("abort", () => controller.abort(signal.reason));
  return controller.signal;
}
