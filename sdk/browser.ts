// What `import "tfaas"` gives a browser. Its names and types are those of index.ts.
import { Checkpoints } from "./channel/checkpoints.js";
import type { Client } from "./client.js";
import type { ConnectOptions } from "./connect.js";
import { connectByEnvelopes, type Surroundings } from "./envelope/connect.js";
import { Endpoint } from "./envelope/endpoint.js";
import { TfaasError } from "./errors.js";
import { parseLock } from "./lock/format.js";
import { checkOptionNames, CONNECT_OPTIONS } from "./protocol/options.js";
import { parseKeyLine } from "./protocol/provider-key.js";
import { parseToken } from "./protocol/token.js";

export { verifyQuote } from "./attestation/verify-quote.js";
export { openReply } from "./envelope/queue.js";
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

function readLockOption(lock: ConnectOptions["lock"]): Surroundings["lock"] {
  if (lock === undefined || lock === false) return undefined;
  if (typeof lock === "object") return { lock: parseLock(lock, "The lock option"), source: "the lock option" };
  throw new TfaasError("BAD_INPUT", "A browser has no files. Pass the contents of tfaas.lock as lock, parsed.");
}
