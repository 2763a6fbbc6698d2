import type { OwnHost } from "../attestation/policy.js";
import { parseTrustOptions } from "../attestation/trust-options.js";
import { formatAddress } from "../channel/address.js";
import type { Checkpoints } from "../channel/checkpoints.js";
import { Client, type Credentials } from "../client.js";
import type { ConnectOptions } from "../connect.js";
import { TfaasError } from "../errors.js";
import type { Lock } from "../lock/format.js";
import type { Endpoint } from "./endpoint.js";
import { EnvelopeLink } from "./link.js";

/** What Node and a browser each find in their own way. */
export interface Surroundings {
  endpoint: Endpoint;
  lock: { lock: Lock; source: string } | undefined;
  ownHosts: () => OwnHost[];
  credentials: Credentials;
  checkpoints: Checkpoints;
}

export async function connectByEnvelopes(options: ConnectOptions, surroundings: Surroundings): Promise<Client> {
  const { endpoint, ownHosts, credentials, checkpoints } = surroundings;
  const identity = { key: credentials.key, checkpoints };
  const named = parseTrustOptions(options);
  const pin = findPin(surroundings);
  const link = await EnvelopeLink.open({ endpoint, identity, policy: () => ({ ...named, ownHosts: ownHosts(), pin }) });
  return new Client(link, credentials, pin?.functions ?? {});
}

/** A lock knows a host by its own address, and seldom by a proxy's. Its pins are never dropped for that. */
function findPin({ endpoint, lock: found }: Surroundings) {
  if (found === undefined) return undefined;
  const { lock, source } = found;
  const hosts = Object.keys(lock.hosts);
  const address = formatAddress(endpoint.address);
  const host = hosts.length === 1 ? (hosts[0] as string) : address;
  const pinned = lock.hosts[host];
  if (pinned) return { ...pinned, host, source };
  const nextStep = "Pass a lock that has only the host which it leads to.";
  throw new TfaasError(
    "BAD_INPUT",
    `There are ${hosts.length} hosts in ${source}, and none is ${address}. ${nextStep}`,
  );
}
