// What a receipt holds. docs/receipts.md specifies it, and enclave/accounting/notary.cc writes it.
import { TfaasError, type TfaasErrorCode } from "../errors.js";

const FORMAT_VERSION = 1;

/**
 * An enclave's signed word on one call, as plain JSON. None of it is to be believed before `verifyReceipt`.
 *
 * @example
 * const { salt, ...withoutSalt } = receipt; // still verifies, and gives away neither input nor output
 */
export interface Receipt {
  version: number;
  id: string;
  hash: string;
  requestId: string;
  nonce: string;
  time: string;
  /** This and the next two are salted hashes. */
  request: string;
  input: string;
  output: string;
  resources: { computeNs: number; peakMemoryBytes: number; memoryByteMs: number };
  /** The outcome and the byte counts, encrypted under the salt. */
  sealed: string;
  hops: ReceiptHop[];
  hopCount: number;
  evidence: string;
  signature: string;
  salt?: string;
}

/**
 * One `ctx.call` that was made for a call. What it never came to have is null.
 *
 * @example
 * const steps = (await verifyReceipt(receipt)).hops.map(({ id, outcome }) => `${id} ${outcome}`);
 */
export interface ReceiptHop {
  /** The index of the hop that made this one, or null if the receipt's own function did. */
  parent: number | null;
  id: string | null;
  hash: string | null;
  requestId: string | null;
  /** This and the next are hashes, under a salt that the receipt does not have. */
  input: string | null;
  output: string | null;
  outcome: Outcome | "UNFINISHED";
}

export type Outcome = "OK" | TfaasErrorCode;
export type Form = "json" | "bytes" | "verbatim" | "values" | "error";

/** What `sealed` holds. */
export interface Details {
  outcome: Outcome;
  http: boolean;
  status: number | null;
  inputForm: Form;
  /** In values for a stream of them, and else in bytes. */
  inputLength: number;
  inputEnded: boolean;
  outputForm: Form;
  bytesIn: number;
  bytesOut: number;
}

type Check = (value: unknown, place: string) => void;

const NONCE = /^[!-~]{1,128}$/;

const count = must("a whole number", (value) => Number.isSafeInteger(value) && (value as number) >= 0);
const hash = text("64 lower-case hex digits", /^[0-9a-f]{64}$/);
const base64 = text("base64", /^[A-Za-z0-9+/]+={0,2}$/);
const CALL = {
  id: text("<provider>/<name>", /^[0-9a-f]{32}\/[a-z0-9-]{1,63}$/),
  hash: text("sha256: and 64 lower-case hex digits", /^sha256:[0-9a-f]{64}$/),
  requestId: text("32 lower-case hex digits", /^[0-9a-f]{32}$/),
  input: hash,
  output: hash,
};
const checkHop = fields({
  ...Object.fromEntries(Object.entries({ ...CALL, parent: count }).map(([name, check]) => [name, or(null, check)])),
  outcome: text("OK, UNFINISHED or an error's code", /^[A-Z_]{1,32}$/),
});
const checkReceipt = fields({
  version: must(`the number ${FORMAT_VERSION}`, (value) => value === FORMAT_VERSION),
  ...CALL,
  nonce: text("1 to 128 visible ASCII characters", NONCE),
  time: text("a time in UTC", /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ$/),
  request: hash,
  resources: fields({ computeNs: count, peakMemoryBytes: count, memoryByteMs: count }),
  sealed: base64,
  hops: (value, place) => {
    must("a list", Array.isArray)(value, place);
    (value as unknown[]).forEach((hop, index) => checkHop(hop, `${place}[${index}]`));
  },
  hopCount: count,
  evidence: base64,
  signature: text("128 lower-case hex digits", /^[0-9a-f]{128}$/),
  salt: or(undefined, hash),
});

/** Checks the shape of parsed JSON, and gives a copy that cannot change between one check and the next. */
export function parseReceipt(json: unknown): Receipt {
  const { version, signature } = Object(json) as Partial<Receipt>;
  if (version === undefined && signature === undefined) {
    const nextStep = 'Give what callWithReceipt() or "tfaas invoke --receipt" gave, as parsed JSON.';
    throw new TfaasError("BAD_INPUT", `This is not a receipt: it has neither a version nor a signature. ${nextStep}`);
  }
  if (typeof version === "number" && version > FORMAT_VERSION) {
    const message = `The receipt has version ${version}, and this tfaas reads only version ${FORMAT_VERSION}. Upgrade tfaas.`;
    throw new TfaasError("BAD_INPUT", message);
  }
  checkReceipt(json, "");
  return JSON.parse(JSON.stringify(json)) as Receipt;
}

export function parseNonce(nonce: string): string {
  if (typeof nonce === "string" && NONCE.test(nonce)) return nonce;
  throw new TfaasError(
    "BAD_INPUT",
    "A nonce is 1 to 128 ASCII characters, with no spaces. Leave it out for a random one.",
  );
}

/** Not enumerable, so that logging the error does not log the salt. */
export function withReceipt(error: TfaasError, receipt: Receipt | undefined): TfaasError {
  return Object.defineProperty(error, "receipt", { value: receipt });
}

export function refuseReceipt(reason: string, nextStep = "Get it again from whoever made the call."): TfaasError {
  return new TfaasError("ATTESTATION_FAILED", `The receipt is refused: ${reason}. ${nextStep}`);
}

function must(form: string, isValid: (value: unknown) => boolean): Check {
  return (value, place) => {
    if (!isValid(value))
      throw refuseReceipt(value === undefined ? `it has no ${place}` : `its ${place} is not ${form}`);
  };
}

function text(form: string, pattern: RegExp): Check {
  return must(form, (value) => typeof value === "string" && pattern.test(value));
}

function or(absent: null | undefined, check: Check): Check {
  return (value, place) => {
    if (value !== absent) check(value, place);
  };
}

function fields(checks: Record<string, Check>): Check {
  return (value, place) => {
    must("an object", (object) => typeof object === "object" && object !== null)(value, place);
    const placeOf = (name: string) => (place ? `${place}.${name}` : name);
    const unknown = Object.keys(value as object).find((name) => !Object.hasOwn(checks, name));
    if (unknown !== undefined) {
      throw refuseReceipt(`it has the field ${JSON.stringify(placeOf(unknown.slice(0, 64)))}, which nobody signed`);
    }
    for (const [name, check] of Object.entries(checks)) check((value as Record<string, unknown>)[name], placeOf(name));
  };
}
