import type { NamedCouncil } from "./attestation/policy.js";
import { shippedMeasurements } from "./attestation/shipped.js";
import { parseAcceptTcb } from "./attestation/tcb-policy.js";
import type { TcbStatus } from "./attestation/tcb.js";
import { formatAddress, isLoopback } from "./channel/address.js";
import { Checkpoints } from "./channel/checkpoints.js";
import type { Destination } from "./channel/handshake.js";
import { Link } from "./channel/link.js";
import { Client } from "./client.js";
import { TfaasError } from "./errors.js";
import { loadProviderKey } from "./home/key-file.js";
import { ownHosts } from "./home/own-hosts.js";
import { makeCouncil } from "./host/terms.js";
import type { Lock } from "./lock/format.js";
import { parseMeasurement } from "./protocol/names.js";
import { checkOptionNames } from "./protocol/options.js";
import { addressOf, findTarget, type Target } from "./target.js";

/**
 * Where to connect, as whom, and what to trust.
 *
 * @example
 * await connect({ host: "staging.example:8443", insecureEmulated: true });
 */
export interface ConnectOptions {
  /** `name[:port]`, an `https://` URL, or `"local"`. Default: `TFAAS_HOST`, or else `./.tfaas` if the lock names no host. */
  host?: string | undefined;
  /** A provider's key, as one line. Default: `TFAAS_KEY`, or else the key in `TFAAS_HOME`, made on first use. */
  key?: string | undefined;
  /** A path, a parsed lock, or `false` for none. Default: `tfaas.lock`, in the working directory or above. */
  lock?: string | Lock | false | undefined;
  /** The runtimes to accept, in hex, in place of those that this version of tfaas shipped. */
  measurements?: readonly string[] | undefined;
  /** A council to accept, for a host that the lock does not pin. It can read all that its realm holds. */
  council?: NamedCouncil | undefined;
  /** TCB statuses of SGX hardware to accept besides `UpToDate`. */
  acceptTcb?: readonly TcbStatus[] | undefined;
  /** Accepts an emulated host that you did not start, whose operator can read everything. */
  insecureEmulated?: boolean | undefined;
}

const OPTION_NAMES: readonly string[] = [
  "host",
  "key",
  "lock",
  "measurements",
  "council",
  "acceptTcb",
  "insecureEmulated",
];

/**
 * Connects to a host, and resolves once its enclave has proved what it is. Never starts a host.
 *
 * @example
 * const client = await connect();
 * console.log(await client.call("score", { income: 52_000 }));
 */
export async function connect(options: ConnectOptions = {}): Promise<Client> {
  checkOptionNames("connect()", options, OPTION_NAMES, '{ host: "name:port" }');
  return (await openSession(findTarget(options.host, options.lock), options)).client;
}

/** What only `tfaas lock` may ask for. */
export interface Acceptance {
  /** The one realm to accept. */
  realm?: string | undefined;
  acceptsRollback?: boolean | undefined;
}

export interface Session {
  client: Client;
  isOwnHost: boolean;
}

/** `connect`, for a command that has found its target already. */
export async function openSession(
  target: Target,
  options: ConnectOptions,
  { realm, acceptsRollback }: Acceptance = {},
): Promise<Session> {
  const named = { ...parseTrustOptions(options), realm };
  const key = await loadProviderKey(options.key);

  const locate = (): Destination => {
    const address = addressOf(target);
    const own = isLoopback(address.hostname) ? ownHosts() : [];
    const pin = target.pinned && { ...target.pinned, host: formatAddress(address) };
    return { address, policy: { ...named, ownHosts: own, pin } };
  };
  const link = await Link.open(locate, key, new Checkpoints(acceptsRollback));
  return { client: new Client(link, key, target.pinned?.functions ?? {}), isOwnHost: link.channel.isOwnHost };
}

/** The parts of a policy that depend on neither a host nor a lock. */
export function parseTrustOptions(options: ConnectOptions) {
  const measurements = options.measurements === undefined ? undefined : parseMeasurements(options.measurements);
  const council = options.council === undefined ? undefined : parseNamedCouncil(options.council);
  const acceptTcb = parseAcceptTcb(options.acceptTcb);
  return { insecureEmulated: options.insecureEmulated === true, measurements, shippedMeasurements, council, acceptTcb };
}

/** Gives its keys in the order that a realm has them. */
export function parseNamedCouncil(council: NamedCouncil): NamedCouncil {
  checkOptionNames("The council option", council, ["keys", "threshold"], "{ keys: [...], threshold: 2 }");
  const { keys, threshold } = council;
  if (!Array.isArray(keys))
    throw new TfaasError("BAD_INPUT", "The council's keys must be a list of public keys in hex.");
  const isEmpty = keys.length === 0 && !threshold;
  return { keys: isEmpty ? [] : makeCouncil(keys as string[], threshold ?? 1).keys, threshold };
}

function parseMeasurements(measurements: readonly string[]): string[] {
  if (Array.isArray(measurements) && measurements.length > 0) return measurements.map(parseMeasurement);
  throw new TfaasError("BAD_INPUT", "measurements must be a list of at least one. Leave it out for the default.");
}
