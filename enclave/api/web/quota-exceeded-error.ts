import { DOMException } from "./dom-exception.js";
import { defineInterface, toDictionary } from "./webidl.js";

export class QuotaExceededError extends DOMException {
  readonly #quota: number | null;
  readonly #requested: number | null;

  constructor(message: unknown = "", options: { quota?: number; requested?: number } | null = null) {
    super(message, "QuotaExceededError");
    const { quota, requested } = toDictionary(options);
    this.#quota = toAmount(quota);
    this.#requested = toAmount(requested);
    if ((this.#requested ?? Infinity) < (this.#quota ?? 0)) throw new RangeError("The request is within the quota");
  }

  get quota(): number | null {
    return this.#quota;
  }

  get requested(): number | null {
    return this.#requested;
  }
}
defineInterface(QuotaExceededError);

function toAmount(value: number | undefined): number | null {
  if (value === undefined) return null;
  if (!Number.isFinite(+value)) throw new TypeError("Expected a finite number");
  if (value < 0) throw new RangeError("An amount cannot be negative");
  return +value;
}
