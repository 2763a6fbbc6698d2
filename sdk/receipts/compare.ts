// Whether a receipt is for the values that its verifier was given.
import { reasonOf, TfaasError } from "../errors.js";
import { encodeText, fromHex, isBytes } from "../protocol/bytes.js";
import { encodeInput } from "../protocol/payload.js";
import * as digests from "./digests.js";
import { refuseReceipt, type Details, type Form } from "./format.js";
import type { OpenedReceipt } from "./open.js";

/**
 * What a function has disclosed about one of its hops.
 *
 * @example
 * await verifyReceipt(receipt, { hops: [{ index: 0, salt, input: { id: 7 }, output: 700 }] });
 */
export interface DisclosedHop {
  /** In the receipt's `hops`. */
  index: number;
  /** As it was passed to `ctx.call`. */
  salt: string;
  input: unknown;
  /** For a hop that failed, `{ error }` with the `code` and `message` that `ctx.call` rejected with. */
  output: unknown;
}

type Role = "input" | "output";
type Secrets = NonNullable<OpenedReceipt["secrets"]>;

const PLAIN_REQUEST = "POST /";
const STACK_FRAME = /\n {4}at [^\n]*$/;
const HOP_PREFIX = /^ctx\.call\("[^"]*"\) failed with [A-Z_]+: /;
const MAX_STACK_FRAMES = 100;
const FORM_HINTS: Record<Form, string> = {
  json: "It was JSON, in which the order of keys and white space do not matter.",
  bytes: "It was bytes, and not JSON.",
  verbatim: "It was empty, or had no canonical form, so give it exactly as it was sent.",
  values: "It was a stream, so give all of its values as one array.",
  error: 'Give the error that the caller was shown, as {"error":{"code":…,"message":…}}.',
};

export function secretsOf({ secrets }: OpenedReceipt): Secrets {
  if (secrets) return secrets;
  const nextStep = "Ask its holder for the whole receipt, or verify it without them.";
  throw new TfaasError(
    "BAD_INPUT",
    `The receipt has no salt, so no input or output can be checked against it. ${nextStep}`,
  );
}

export async function checkRequest(opened: OpenedReceipt, line = PLAIN_REQUEST): Promise<void> {
  const digest = await digests.digestOfBytes("verbatim", encodeText(line));
  if ((await digests.saltedHash(secretsOf(opened).salt, "request", digest)) === opened.receipt.request) return;
  throw refuseReceipt(
    `it is for another HTTP request than ${JSON.stringify(line)}`,
    `Give the method and the path below the function's URL, as in --request "GET /users?page=2" (request in the SDK).`,
  );
}

/** It passes if any of `readings` is the receipt's. */
export async function checkValue(opened: OpenedReceipt, role: Role, ...readings: unknown[]): Promise<void> {
  const { salt, details } = secretsOf(opened);
  const form = details[`${role}Form`];
  for (const value of readings) {
    if (await isAmong(await digestsOf(value, form, details.http), salt, role, opened.receipt[role])) return;
  }
  if (form === "error")
    throw refuseReceipt(`its call failed with ${details.outcome}, and this is not that error`, FORM_HINTS.error);
  throw refuseReceipt(
    `it is for another ${role}`,
    role === "input" && !details.inputEnded ? unendedHint(details) : FORM_HINTS[form],
  );
}

export async function checkHop({ receipt }: OpenedReceipt, disclosed: DisclosedHop): Promise<void> {
  const { index, salt } = Object(disclosed) as Partial<DisclosedHop>;
  if (typeof index !== "number" || typeof salt !== "string" || !/^[0-9a-f]{64}$/.test(salt)) {
    throw new TfaasError("BAD_INPUT", "Each of hops needs an index, and a salt of 64 lower-case hex digits.");
  }
  const hop = receipt.hops[index];
  if (hop === undefined) throw refuseReceipt(`it lists no hop ${index}`, "The first hop is 0.");
  for (const role of ["input", "output"] as const) {
    const forms: Form[] = role === "input" ? ["json"] : hop.outcome === "OK" ? ["json", "values"] : ["error"];
    const value = forms.includes("error") ? asCalleeGaveIt(disclosed[role]) : disclosed[role];
    const candidates = await Promise.all(forms.map((form) => digestsOf(value, form, false)));
    if (await isAmong(candidates.flat(), fromHex(salt), role, hop[role])) continue;
    throw refuseReceipt(`its hop ${index} had another ${role} or salt`, "Get them again from the function's provider.");
  }
}

// `ctx.call` puts the callee's name before the message that was hashed. A rejection's is left as it is.
function asCalleeGaveIt(output: unknown): unknown {
  const { code, message } = errorIn(output);
  if (code === "REJECTED" || typeof message !== "string") return output;
  return { error: { code, message: message.replace(HOP_PREFIX, "") } };
}

const errorIn = (output: unknown) => Object((Object(output) as { error?: unknown }).error) as Record<string, unknown>;

async function isAmong(candidates: digests.Digest[], salt: Uint8Array, role: Role, hash: string | null) {
  return (await Promise.all(candidates.map((digest) => digests.saltedHash(salt, role, digest)))).includes(hash ?? "");
}

function unendedHint({ inputForm, inputLength }: Details): string {
  const unit = inputForm === "values" ? "values" : "bytes";
  return `The call ended when the function had been given only the first ${inputLength} ${unit}, so give just those.`;
}

async function digestsOf(value: unknown, form: Form, isHttp: boolean): Promise<digests.Digest[]> {
  if (form === "error") return digestsOfError(value);
  if (form === "values") {
    if (!Array.isArray(value)) return [];
    let digest = await digests.digestOfNoValues();
    for (const item of value) digest = await digests.withNextValue(digest, encode(item));
    return [digest];
  }
  if (isHttp && isBytes(value)) return [await digests.digestOfBody(form, value)];
  if (!isHttp || form !== "verbatim") return [await digests.digestOfValue(encode(value))];
  const bodies = [typeof value === "string" ? encodeText(value) : encode(value).payload];
  // How a generator's values reach an HTTPS caller.
  if (Array.isArray(value)) bodies.push(encodeText(value.map((item) => `${JSON.stringify(item)}\n`).join("")));
  return Promise.all(bodies.map((body) => digests.digestOfBytes("verbatim", body)));
}

// An owner's client adds the function's stack to the message that the enclave sent.
function digestsOfError(value: unknown): Promise<digests.Digest[]> {
  const { code, message } = errorIn(value);
  if (typeof code !== "string" || typeof message !== "string") return Promise.resolve([]);
  const messages = [message];
  for (let rest = message; STACK_FRAME.test(rest) && messages.length <= MAX_STACK_FRAMES;) {
    messages.push((rest = rest.replace(STACK_FRAME, "")));
  }
  return Promise.all(messages.map((each) => digests.digestOfError(code, each)));
}

function encode(value: unknown): digests.Encoded {
  try {
    return encodeInput(value);
  } catch (error) {
    const reason = reasonOf((error as Error).cause ?? "it is larger than 32 MiB");
    throw new TfaasError("BAD_INPUT", `No call can have had this value: ${reason}. Give JSON or a Uint8Array.`);
  }
}
