import { TfaasError } from "../errors.js";
import type { RealmPins } from "../lock/format.js";
import type { Council } from "../protocol/council.js";
import { changesSince, describeCouncil, formatChanges } from "./continuity.js";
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

/**
 * A council that the caller trusts. Without a threshold, any that the realm has is accepted.
 *
 * @example
 * await connect({ host: "prod.example", council: { keys: [ann, bob, eve], threshold: 2 } });
 */
export interface NamedCouncil {
  /** All of its public keys, in hex. */
  readonly keys: readonly string[];
  readonly threshold?: number | undefined;
}

/** What a lock holds for the host. */
export interface Pin extends RealmPins {
  /** `name:port` */
  host: string;
  /** The lock's path, or other words for it. */
  source: string;
}

/** What a client is willing to talk to. */
export interface TrustPolicy {
  /** Empty unless the address is loopback. */
  ownHosts: readonly OwnHost[];
  insecureEmulated: boolean;
  /** Each list counts only under its own kind of root. */
  shippedMeasurements: { hardware: readonly string[]; emulated: readonly string[] };
  /** The caller's own list, which replaces those above. */
  measurements: readonly string[] | undefined;
  /** Its keys are in ascending order. */
  council: NamedCouncil | undefined;
  acceptTcb: readonly TcbStatus[];
  pin: Pin | undefined;
  /** The only realm to accept, if the caller names one. */
  realm: string | undefined;
}

/** Throws unless the policy accepts this root, on which no lock has a say. Gives the user's own hosts under it. */
export function checkRoot(policy: TrustPolicy, root: string): OwnHost[] {
  if (root === INTEL_ROOT) return [];
  const ownHosts = policy.ownHosts.filter((host) => host.root === root);
  if (ownHosts.length > 0 || policy.insecureEmulated) return ownHosts;
  throw refusal(
    "it is neither SGX hardware nor an emulated host that you started on this machine",
    "An emulated host hides nothing from its operator. To use it all the same, pass --insecure-emulated " +
      "(insecureEmulated in the SDK).",
  );
}

/** Throws unless the policy accepts this realm and its runtime. `history` is what `approvedHistory` gave for it. */
export function checkRealm(
  policy: TrustPolicy,
  ownHosts: readonly OwnHost[],
  attested: RealmPins,
  history: readonly string[] | undefined,
): asserts history {
  if (policy.realm !== undefined && policy.realm !== attested.realm) {
    throw refusal(`its realm is ${attested.realm}, not ${policy.realm}`);
  }
  if (policy.pin) checkPin(policy.pin, attested, history);
  if (policy.council || (!policy.pin && ownHosts.length === 0)) checkCouncil(policy.council, attested.council);
  if (history === undefined) throw refusal(`its council's approvals do not lead to its epoch, ${attested.epoch}`);
  checkMeasurement(policy, ownHosts, attested, history);
}

function checkPin(pin: Pin, attested: RealmPins, history: readonly string[] | undefined): void {
  const changes = changesSince(pin, attested, history);
  if (changes.length === 0) return;
  const rollback = attested.realm === pin.realm && attested.epoch < pin.epoch ? " --accept-rollback" : "";
  throw new TfaasError(
    "ATTESTATION_FAILED",
    `The host is not trusted: it is not what ${pin.source} pins for ${pin.host}. No input was sent.` +
      `${formatChanges(changes, "pinned")}\nAsk its operator why, or your provider for a new lock. To accept the ` +
      `host as it is now, run "tfaas lock --host ${pin.host} --accept-realm ${attested.realm}${rollback}".`,
  );
}

// A council can move the realm's secrets to a runtime of its choice.
function checkCouncil(named: NamedCouncil | undefined, council: Council): void {
  if (council.keys.length === 0) return;
  if (named?.keys.join() === council.keys.join() && (named.threshold ?? council.threshold) === council.threshold)
    return;
  throw refusal(
    `its realm has a council that you have not named, which can read all that is sent: ${describeCouncil(council)}`,
    "If the members confirm those keys, and you trust them, name them with --council and --threshold (council in " +
      'the SDK). "tfaas lock" then pins them.',
  );
}

function checkMeasurement(
  { measurements, shippedMeasurements, pin }: TrustPolicy,
  ownHosts: readonly OwnHost[],
  { mode, measurement }: RealmPins,
  history: readonly string[],
): void {
  const shipped = shippedMeasurements[mode === "sgx" ? "hardware" : "emulated"];
  const accepted = measurements ?? [...shipped, ...ownHosts.map((host) => host.measurement)];
  if (accepted.includes(measurement)) return;
  // A pin alone vouches for no runtime, but the pinned council does. A caller's own list must still hold one that
  // the realm has run, or the option would mean nothing after an upgrade.
  const isUpgrade = pin !== undefined && history.length > 1;
  if (isUpgrade && (measurements === undefined || history.some((earlier) => measurements.includes(earlier)))) return;
  const none = mode === "sgx" && shipped.length === 0 ? ", as it was built with none for hardware" : "";
  const wanted = measurements?.join(" or ") ?? `one that this version of tfaas shipped${none}`;
  throw refusal(
    `its runtime's measurement is ${measurement}, not ${wanted}`,
    `${pin ? "A lock alone vouches for no runtime. " : ""}If you trust that runtime, name it with --measurement ` +
      "(measurements in the SDK).",
  );
}
