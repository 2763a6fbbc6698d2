import { parseTrustOptions } from "../attestation/trust-options.js";
import { parseAddress } from "../channel/address.js";
import { Checkpoints } from "../channel/checkpoints.js";
import { TlsLink } from "../channel/link.js";
import { Client } from "../client.js";
import { generateKeyLine, parseKeyLine } from "../protocol/provider-key.js";
import type { DisposableHost } from "./disposable.js";
import { fingerprintOf } from "./start.js";

/** Connects as a new provider, trusts this one host, and writes nothing to disk. */
export async function connectToDisposable({ address, root, measurement }: DisposableHost): Promise<Client> {
  const key = await parseKeyLine(await generateKeyLine(), "A new key");
  const ownHosts = [{ root: fingerprintOf(root), measurement }];
  const policy = { ...parseTrustOptions({}), ownHosts, pin: undefined };
  const link = await TlsLink.open(() => [{ address: parseAddress(address), policy }], key, new Checkpoints());
  return new Client(link, { key, provider: key.provider }, {});
}
