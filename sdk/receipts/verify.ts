import type { Attestation } from "../attestation/evidence.js";
import type { PastTrust } from "../attestation/past-evidence.js";
import { formatTime } from "../attestation/periods.js";
import { TfaasError } from "../errors.js";
import type { PastTrustOptions } from "../past-trust.js";
import { formatHash, parseHashPin } from "../protocol/names.js";
import { checkOptionNames, TRUST_OPTIONS } from "../protocol/options.js";
import { checkHop, checkRequest, checkValue, type DisclosedHop } from "./compare.js";
import { refuseReceipt, type Details, type Receipt, type ReceiptHop } from "./format.js";
import { openReceipt, type OpenedReceipt } from "./open.js";

/**
 * What a receipt must be for, and which hosts to trust, as for `connect`. What is left out is not checked.
 *
 * @example
 * await verifyReceipt(receipt, { input: { income: 52_000 }, output: { approved: true }, nonce });
 */
export interface VerifyReceiptOptions extends PastTrustOptions {
  /** A stream's values go in one array. An explicit `undefined` is checked too: it is a call with no input. */
  input?: unknown;
  /** For a call that failed, `{ error }` with the error's `code` and `message`. */
  output?: unknown;
  /** The method and the path of an HTTP request, such as `"GET /users?page=2"`. Default: `"POST /"`, with `input`. */
  request?: string | undefined;
  /** What `bundle` from `tfaas/bundler` gives for the function's source. */
  source?: { hash: string } | undefined;
  id?: string | undefined;
  hash?: string | undefined;
  nonce?: string | undefined;
  hops?: readonly DisclosedHop[] | undefined;
}

/**
 * What a receipt proves. All that needs its salt is null once that has been removed.
 *
 * @example
 * const { id, hash, mode, outcome } = await verifyReceipt(receipt, { input, output });
 */
export interface VerifiedReceipt extends Omit<Attestation, "caCertificate"> {
  readonly id: string;
  readonly hash: string;
  /** Which of these were given, and so found to match. */
  readonly checked: { input: boolean; output: boolean; source: boolean };
  readonly outcome: Details["outcome"] | null;
  /** Of the function's response, if the call was an HTTP request. */
  readonly status: number | null;
  /** False if the call ended before the function had been given all of its input. */
  readonly inputEnded: boolean | null;
  readonly requestId: string;
  readonly nonce: string;
  /** The operator's word. The host's platform is judged as of this time. */
  readonly time: string;
  /** If so, the receipt says nothing of what has been learnt about that platform since. */
  readonly collateralExpired: boolean;
  readonly collateralExpiresAt: string;
  readonly resources: Receipt["resources"] & { bytesIn: number | null; bytesOut: number | null };
  /** In order of starting. There were more if `hopCount` is larger. */
  readonly hops: readonly ReceiptHop[];
  readonly hopCount: number;
}

const OPTION_NAMES = ["input", "output", "request", "source", "id", "hash", "nonce", "hops", ...TRUST_OPTIONS];

/** `verifyReceipt`, for a platform that has its own way to find a lock and the user's hosts. */
export async function verifyReceiptWith(
  findTrust: (options: PastTrustOptions) => PastTrust,
  receipt: unknown,
  options: VerifyReceiptOptions,
): Promise<VerifiedReceipt> {
  checkOptionNames("verifyReceipt()", options, OPTION_NAMES, "{ input, output }");
  if (options.hops !== undefined && !Array.isArray(options.hops)) {
    throw new TfaasError("BAD_INPUT", "hops must be a list, such as [{ index: 0, salt, input, output }].");
  }
  if (options.source !== undefined && typeof (Object(options.source) as { hash?: unknown }).hash !== "string") {
    throw new TfaasError("BAD_INPUT", 'source must be a built function, such as await bundle("score.ts").');
  }
  const opened = await openReceipt(receipt, findTrust(options));
  const checked = { input: "input" in options, output: "output" in options, source: options.source !== undefined };
  checkExpected(opened, options);
  if (options.source !== undefined) checkSource(opened, options.source.hash);
  if (checked.input || options.request !== undefined) await checkRequest(opened, options.request);
  if (checked.input) await checkValue(opened, "input", options.input);
  if (checked.output) await checkValue(opened, "output", options.output);
  for (const hop of options.hops ?? []) await checkHop(opened, hop as DisclosedHop);
  return summaryOf(opened, checked);
}

export function checkExpected(
  { receipt }: OpenedReceipt,
  expected: Pick<VerifyReceiptOptions, "id" | "hash" | "nonce">,
): void {
  // Or a slip of the verifier's would be blamed on the receipt.
  if (expected.id?.includes("/") === false) {
    throw new TfaasError("BAD_INPUT", `"${expected.id}" is not a function's id. Give it as <provider>/<name>.`);
  }
  const wanted = { ...expected, hash: expected.hash === undefined ? undefined : hashIn(expected.hash) };
  for (const [field, name] of [
    ["id", "function"],
    ["hash", "function's hash"],
    ["nonce", "nonce"],
  ] as const) {
    if (wanted[field] === undefined || wanted[field] === receipt[field]) continue;
    throw refuseReceipt(`its ${name} is ${receipt[field]}, not ${wanted[field]}`, "It is the receipt of another call.");
  }
}

const hashIn = (pin: string) => (pin === "any" ? undefined : formatHash(parseHashPin(pin)));

export function checkSource({ receipt }: OpenedReceipt, builtHash: string): void {
  if (builtHash === receipt.hash) return;
  throw refuseReceipt(
    `it is for other code: its hash is ${receipt.hash}, and the source builds to ${builtHash}`,
    "A hash also depends on the dependencies, the config and the version of tfaas, so use the provider's.",
  );
}

export function summaryOf(
  { receipt, enclave, secrets }: OpenedReceipt,
  checked: VerifiedReceipt["checked"],
): VerifiedReceipt {
  const { id, hash, requestId, nonce, time, resources, hops, hopCount } = receipt;
  const { mode, engine, measurement, realm, epoch, council, tenants, tcbStatus, advisoryIds } = enclave.attestation;
  const { outcome = null, status = null, inputEnded = null, bytesIn = null, bytesOut = null } = secrets?.details ?? {};
  return {
    ...{ id, hash, mode, checked, outcome, status, inputEnded, requestId, nonce, time },
    collateralExpired: enclave.collateralExpiresAt < new Date(),
    collateralExpiresAt: formatTime(enclave.collateralExpiresAt),
    resources: { ...resources, bytesIn, bytesOut },
    ...{ hops, hopCount, engine, measurement, realm, epoch, council, tenants, tcbStatus, advisoryIds },
  };
}
