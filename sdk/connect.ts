import type { NamedCouncil } from "./attestation/policy.js";
import type { TcbStatus } from "./attestation/tcb.js";
import { parseTrustOptions } from "./attestation/trust-options.js";
import { formatAddress, isLoopback } from "./channel/address.js";
import type { Destination } from "./channel/handshake.js";
import { TlsLink } from "./channel/link.js";
import { Client } from "./client.js";
import { loadCredentials, tokenFromEnvironment } from "./credentials.js";
import { connectByEnvelopes } from "./envelope/connect.js";
import { Endpoint } from "./envelope/endpoint.js";
import { checkpointsAtHome } from "./home/checkpoint-folder.js";
import { ownHosts } from "./home/own-hosts.js";
import type { Lock } from "./lock/format.js";
import { checkOptionNames, CONNECT_OPTIONS } from "./protocol/options.js";
import { findTarget, loadLock, nodesOf, type Target } from "./target.js";

/**
 * Where to connect, as whom, and what to trust.
 *
 * @example
 * await connect({ host: "staging.example:8443", insecureEmulated: true });
 */
export interface ConnectOptions {
  /**
   * `name[:port]`, an `https://` URL, or `"local"`. Several, in an array or with commas, are nodes of one realm to fail
   * over between. Default: `TFAAS_HOST`, or else `./.tfaas` if the lock names no host.
   */
  host?: string | readonly string[] | undefined;
  /** A provider's key, as one line. Default: `TFAAS_KEY`, or else the key in `TFAAS_HOME`, made on first use. */
  key?: string | undefined;
  /** A token or a JWT, which calls then show in place of any key. Default, unless `key` is given: `TFAAS_TOKEN`. */
  token?: string | undefined;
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
  /** Calls by sealed envelopes, as a browser always does. `host` is then any URL that leads to it, as through a proxy. */
  envelopes?: boolean | undefined;
}

/**
 * Connects to a host, and resolves once its enclave has proved what it is. Never starts a host.
 *
 * @example
 * const client = await connect();
 * console.log(await client.call("score", { income: 52_000 }));
 */
export async function connect(options: ConnectOptions = {}): Promise<Client> {
  checkOptionNames("connect()", options, CONNECT_OPTIONS, '{ host: "name:port" }');
  const token = options.key === undefined && options.token === undefined ? tokenFromEnvironment() : undefined;
  const given = token === undefined ? options : { ...options, token, key: process.env["TFAAS_KEY"] };
  if (options.envelopes === true) return connectThroughProxy(given);
  return (await openSession(findTarget(options.host, options.lock), given)).client;
}

async function connectThroughProxy(options: ConnectOptions): Promise<Client> {
  const endpoint = new Endpoint(options.host ?? process.env["TFAAS_HOST"]);
  return connectByEnvelopes(options, {
    endpoint,
    lock: loadLock(options.lock),
    ownHosts: () => (isLoopback(endpoint.address.hostname) ? ownHosts() : []),
    credentials: await loadCredentials(options.key, options.token),
    checkpoints: checkpointsAtHome(),
  });
}

/** What only `tfaas lock` may ask for. */
export interface Acceptance {
  /** The one realm to accept. */
  realm?: string | undefined;
  acceptsRollback?: boolean | undefined;
}

export interface Session {
  client: Client;
  link: TlsLink;
  isOwnHost: boolean;
}

/** `connect`, for a command that has found its target already. */
export async function openSession(
  target: Target,
  options: ConnectOptions,
  { realm, acceptsRollback }: Acceptance = {},
): Promise<Session> {
  const named = parseTrustOptions(options, realm);
  const credentials = await loadCredentials(options.key, options.token);

  const locate = (): Destination[] => {
    const pin = target.pinned && { ...target.pinned, host: formatAddress(target.address) };
    return nodesOf(target).map((address) => {
      return { address, policy: { ...named, ownHosts: isLoopback(address.hostname) ? ownHosts() : [], pin } };
    });
  };
  const link = await TlsLink.open(locate, credentials.key, checkpointsAtHome(acceptsRollback));
  return {
    client: new Client(link, credentials, target.pinned?.functions ?? {}),
    link,
    isOwnHost: link.channel.isOwnHost,
  };
}
