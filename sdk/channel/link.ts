import { setTimeout as sleep } from "node:timers/promises";
import type { VerifiedEnclave } from "../attestation/evidence.js";
import type { ProviderKey } from "../protocol/provider-key.js";
import { closedError, pause, unlessAborted } from "./cancellation.js";
import type { Checkpoints } from "./checkpoints.js";
import type { Connection } from "./connection.js";
import type { Answer, Request } from "./exchange.js";
import { openAnyChannel } from "./failover.js";
import type { Channel, Destination, HandshakeOptions } from "./handshake.js";
import { TransportError } from "./transport-error.js";

// Long enough for a host to restart its enclave; short enough that a dead host is reported soon.
const RETRY_DELAYS_MS = [25, 50, 100, 200, 400, 800, 1_200, 1_200];
// A host that turns requests away is alive, and under Gramine its next enclave takes seconds to start.
const HAND_OVER_DELAYS_MS = [...RETRY_DELAYS_MS, ...Array<number>(25).fill(1_000)];
const MAX_LOST_CONNECTIONS = 3;
// Each try may itself wait long, for a node that waits for its store.
const MAX_REOPENING_MS = 15_000;

/** Gives the realm's nodes. Asked again at each connection, since the local host's port changes when it restarts. */
export type Locate = () => Destination[];

export interface Identity {
  /** Undefined for a caller who is no provider. */
  key: ProviderKey | undefined;
  checkpoints: Checkpoints;
}

export interface Peer extends VerifiedEnclave {
  /** `host:port` */
  peer: string;
}

/** A client's way to one realm: attested TLS, or sealed envelopes. */
export interface Link {
  /** What was attested last. */
  readonly channel: Peer;
  readonly identity: Identity;
  /** Resolves with the first reply, and never repeats a request that may have had an effect. */
  send(request: Request, signal?: AbortSignal): Promise<Answer>;
  close(): Promise<void>;
}

/** A channel to one realm that opens again, and attests again, when it is next needed. */
export class TlsLink implements Link {
  readonly identity: Identity;
  readonly #locate: Locate;
  readonly #closing = new AbortController();
  /** The latest, and those whose last calls are still in flight. */
  readonly #connections = new Set<Connection>();
  #channel: Channel;
  #reopening: Promise<Channel> | undefined;

  private constructor(locate: Locate, identity: Identity, channel: Channel) {
    this.#locate = locate;
    this.identity = identity;
    this.#channel = this.#track(channel);
  }

  static async open(locate: Locate, key: ProviderKey | undefined, checkpoints: Checkpoints): Promise<TlsLink> {
    const { signal } = new AbortController();
    const identity = { key, checkpoints };
    return new TlsLink(locate, identity, await openPatiently(locate, { ...identity, previous: undefined, signal }));
  }

  /** The latest channel, which may have closed since. */
  get channel(): Channel {
    return this.#channel;
  }

  /** Sends `request` again on a new connection only if it certainly had no effect on the old one. */
  async send(request: Request, signal?: AbortSignal): Promise<Answer> {
    try {
      for (let losses = 0, refusals = 0; ;) {
        const { connection } = this.#channel.connection.takesRequests
          ? this.#channel
          : await unlessAborted(this.#reopen(), signal);
        try {
          return await connection.send(request, signal);
        } catch (error) {
          if (!(error instanceof TransportError) || error.mayHaveRun) throw error;
          if (error.kind !== "misdirected") {
            if (++losses === MAX_LOST_CONNECTIONS) throw error;
          } else {
            // Until its successor is ready, a new connection may lead to the same enclave.
            const delayMs = HAND_OVER_DELAYS_MS[refusals++];
            if (delayMs === undefined) throw error;
            await pause(delayMs, signal, this.#closing.signal);
          }
        }
      }
    } catch (error) {
      request.input?.stop();
      throw error;
    }
  }

  async close(): Promise<void> {
    this.#closing.abort();
    for (const connection of this.#connections) connection.close(closedError);
    await this.#reopening?.catch(() => undefined);
    this.identity.checkpoints.save();
  }

  #track(channel: Channel): Channel {
    const { connection } = channel;
    this.#connections.add(connection);
    connection.onClose = () => this.#connections.delete(connection);
    return channel;
  }

  #reopen(): Promise<Channel> {
    this.#reopening ??= this.#replaceChannel().finally(() => (this.#reopening = undefined));
    return this.#reopening;
  }

  async #replaceChannel(): Promise<Channel> {
    const { signal } = this.#closing;
    try {
      signal.throwIfAborted();
      this.#channel.connection.leave();
      this.#channel = this.#track(
        await openPatiently(this.#locate, { ...this.identity, previous: this.#channel, signal }),
      );
    } catch (error) {
      throw signal.aborted ? closedError(false) : error;
    }
    if (signal.aborted) this.#channel.connection.close(closedError);
    return this.#channel;
  }
}

async function openPatiently(locate: Locate, options: HandshakeOptions): Promise<Channel> {
  const deadline = Date.now() + MAX_REOPENING_MS;
  for (const delayMs of RETRY_DELAYS_MS) {
    try {
      return await openAnyChannel(locate(), options);
    } catch (error) {
      // A host that was never there is more likely a wrong address than a restart.
      const mayPass = error instanceof TransportError && (error.kind !== "absent" || options.previous !== undefined);
      if (!mayPass || Date.now() > deadline) throw error;
      await sleep(delayMs, undefined, { signal: options.signal });
    }
  }
  return openAnyChannel(locate(), options);
}
