// What `import "tfaas"` gives a browser. Its names and types are those of index.ts.
import type { PastTrust } from "./attestation/past-evidence.js";
import { parseTrustOptions } from "./attestation/trust-options.js";
import { formatAddress, parseAddresses } from "./channel/address.js";
import { Checkpoints } from "./channel/checkpoints.js";
import type { Client } from "./client.js";
import type { ConnectOptions } from "./connect.js";
import { connectByEnvelopes, type Surroundings } from "./envelope/connect.js";
import { Endpoint } from "./envelope/endpoint.js";
import { TfaasError } from "./errors.js";
import { parseLock } from "./lock/format.js";
import type { PastTrustOptions } from "./past-trust.js";
import { checkOptionNames, CONNECT_OPTIONS } from "./protocol/options.js";
import { parseKeyLine } from "./protocol/provider-key.js";
import { parseToken } from "./protocol/token.js";
import { verifyReceiptWith, type VerifiedReceipt, type VerifyReceiptOptions } from "./receipts/verify.js";

export { verifyQuote } from "./attestation/verify-quote.js";
export { openReply, openReplyWithReceipt } from "./envelope/queue.js";
export { TfaasError };

export async function connect(options: ConnectOptions = {}): Promise<Client> {
  checkOptionNames("connect()", options, CONNECT_OPTIONS, '{ host: "https://app.example/tfaas" }');
  if (globalThis.crypto?.subtle === undefined) {
    throw new TfaasError("BAD_INPUT", "This page has no WebCrypto. Serve it over HTTPS, or from localhost.");
  }
  const page = (globalThis as { location?: { href: string } }).location?.href;
  const key = options.key === undefined ? undefined : await parseKeyLine(options.key, "The key option");
  const token = options.token === undefined ? undefined : parseToken(options.token, "The token option");
  return connectByEnvelopes(options, {
    endpoint: new Endpoint(options.host, page),
    lock: readLockOption(options.lock),
    ownHosts: () => [],
    credentials: { key, token, provider: key?.provider },
    checkpoints: new Checkpoints(),
  });
}

export function verifyReceipt(receipt: unknown, options: VerifyReceiptOptions = {}): Promise<VerifiedReceipt> {
  return verifyReceiptWith(pastTrustOf, receipt, options);
}

function pastTrustOf(options: PastTrustOptions): PastTrust {
  const { lock, source = "" } = readLockOption(options.lock) ?? {};
  const named = options.host === undefined ? undefined : formatAddress(parseAddresses(String(options.host))[0]);
  const pins = Object.entries(lock?.hosts ?? {})
    .map(([host, pinned]) => ({ ...pinned, host, source }))
    .filter(({ host }) => host === (named ?? host));
  return { ...parseTrustOptions(options), ownHosts: [], pins, unpinned: lock ? "nobody" : "anyone" };
}

function readLockOption(lock: ConnectOptions["lock"]): Surroundings["lock"] {
  if (lock === undefined || lock === false) return undefined;
  if (typeof lock === "object") return { lock: parseLock(lock, "The lock option"), source: "the lock option" };
  throw new TfaasError("BAD_INPUT", "A browser has no files. Pass the contents of tfaas.lock as lock, parsed.");
}
