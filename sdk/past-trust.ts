import type { PastTrust } from "./attestation/past-evidence.js";
import { parseTrustOptions } from "./attestation/trust-options.js";
import { formatAddress } from "./channel/address.js";
import type { ConnectOptions } from "./connect.js";
import { ownHosts } from "./home/own-hosts.js";
import { findTarget, loadLock, namedHost } from "./target.js";

/** The options of `connect` that say what to trust. `host` only picks a pin. */
export type PastTrustOptions = Pick<
  ConnectOptions,
  "host" | "lock" | "measurements" | "council" | "acceptTcb" | "insecureEmulated"
>;

/** What `connect` would trust with these options, for evidence that was stored. No host need be running. */
export function findPastTrust(options: PastTrustOptions): PastTrust {
  const named = { ...parseTrustOptions(options), ownHosts: ownHosts(), realm: undefined };
  if (namedHost(options.host) !== undefined) {
    const target = findTarget(options.host, options.lock);
    if (!target.pinned) return { ...named, pins: [], unpinned: "anyone" };
    return { ...named, pins: [{ ...target.pinned, host: formatAddress(target.address) }], unpinned: "nobody" };
  }
  const { lock, source = "" } = loadLock(options.lock) ?? {};
  const pins = Object.entries(lock?.hosts ?? {}).map(([host, pinned]) => ({ ...pinned, host, source }));
  // As a lock that names a remote host leaves no default one, so it leaves no stranger's realm.
  return { ...named, pins, unpinned: options.lock ? "nobody" : pins.length > 0 ? "own hosts" : "anyone" };
}
