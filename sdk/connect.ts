import { shippedMeasurements } from "./attestation/shipped.js";
import { parseAcceptTcb } from "./attestation/tcb-policy.js";
import type { TcbStatus } from "./attestation/tcb.js";
import { isLoopback } from "./channel/address.js";
import type { Destination } from "./channel/handshake.js";
import { Link } from "./channel/link.js";
import { Client } from "./client.js";
import { TfaasError } from "./errors.js";
import { loadProviderKey } from "./home/key-file.js";
import { ownHosts } from "./home/own-hosts.js";
import { parseMeasurement } from "./protocol/names.js";
import { checkOptionNames } from "./protocol/options.js";
import { addressOf, findTarget } from "./target.js";

/**
 * Where to connect, as whom, and what to trust.
 *
 * @example
 * await connect({ host: "staging.example:8443", insecureEmulated: true });
 */
export interface ConnectOptions {
  /** `name[:port]`, an `https://` URL, or `"local"`. Default: `TFAAS_HOST`, or else the host in `./.tfaas`. */
  host?: string | undefined;
  /** A provider's key, as one line. Default: `TFAAS_KEY`, or else the key in `TFAAS_HOME`, made on first use. */
  key?: string | undefined;
  /** The only runtimes to accept, in hex. Default: those that this version of tfaas shipped. */
  measurements?: readonly string[] | undefined;
  /** TCB statuses of SGX hardware to accept besides `UpToDate`. */
  acceptTcb?: readonly TcbStatus[] | undefined;
  /** Accepts an emulated host that you did not start, whose operator can read everything. */
  insecureEmulated?: boolean | undefined;
}

const OPTION_NAMES: readonly string[] = ["host", "key", "measurements", "acceptTcb", "insecureEmulated"];

/**
 * Connects to a host, and resolves once its enclave has proved what it is. Never starts a host.
 *
 * @example
 * const client = await connect();
 * console.log(await client.call("score", { income: 52_000 }));
 */
export async function connect(options: ConnectOptions = {}): Promise<Client> {
  checkOptionNames("connect()", options, OPTION_NAMES, '{ host: "name:port" }');
  const target = findTarget(options.host);
  const measurements = options.measurements === undefined ? undefined : parseMeasurements(options.measurements);
  const acceptTcb = parseAcceptTcb(options.acceptTcb);
  const insecureEmulated = options.insecureEmulated === true;
  const key = await loadProviderKey(options.key);

  const locate = (): Destination => {
    const address = addressOf(target);
    const own = isLoopback(address.hostname) ? ownHosts() : [];
    return { address, policy: { ownHosts: own, insecureEmulated, measurements, shippedMeasurements, acceptTcb } };
  };
  return new Client(await Link.open(locate, key), key);
}

function parseMeasurements(measurements: readonly string[]): string[] {
  if (Array.isArray(measurements) && measurements.length > 0) return measurements.map(parseMeasurement);
  throw new TfaasError("BAD_INPUT", "measurements must be a list of at least one. Leave it out for the default.");
}
