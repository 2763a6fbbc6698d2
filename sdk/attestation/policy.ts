import { INTEL_ROOT } from "./intel-root.js";
import { refusal } from "./refusal.js";
import type { TcbStatus } from "./tcb.js";

/** An emulated host that this user started. */
export interface OwnHost {
  /** The fingerprint of its development root. */
  root: string;
  /** The runtime that it was started with. */
  measurement: string;
}

/** What a client is willing to talk to. */
export interface TrustPolicy {
  /** Empty unless the address is loopback. */
  ownHosts: readonly OwnHost[];
  insecureEmulated: boolean;
  /** Each list counts only under its own kind of root. */
  shippedMeasurements: { hardware: readonly string[]; emulated: readonly string[] };
  /** The caller's own list, which replaces all others. */
  measurements: readonly string[] | undefined;
  acceptTcb: readonly TcbStatus[];
}

/** Throws unless the policy accepts this runtime under this root. */
export function applyPolicy(policy: TrustPolicy, root: string, measurement: string): { isOwnHost: boolean } {
  const isHardware = root === INTEL_ROOT;
  const ownHosts = isHardware ? [] : policy.ownHosts.filter((host) => host.root === root);
  if (!isHardware && ownHosts.length === 0 && !policy.insecureEmulated) {
    throw refusal(
      "it is neither SGX hardware nor an emulated host that you started on this machine",
      "An emulated host hides nothing from its operator. To use it all the same, pass --insecure-emulated " +
        "(insecureEmulated in the SDK).",
    );
  }
  const shipped = policy.shippedMeasurements[isHardware ? "hardware" : "emulated"];
  const accepted = policy.measurements ?? [...shipped, ...ownHosts.map((host) => host.measurement)];
  if (!accepted.includes(measurement)) {
    const none = isHardware && shipped.length === 0 ? ", as it was built with none for hardware" : "";
    const wanted = policy.measurements?.join(" or ") ?? `one that this version of tfaas shipped${none}`;
    throw refusal(
      `its runtime's measurement is ${measurement}, not ${wanted}`,
      "If you trust that runtime, name it with --measurement (measurements in the SDK).",
    );
  }
  return { isOwnHost: ownHosts.length > 0 };
}
