import { setTimeout as sleep } from "node:timers/promises";
import { TfaasError } from "../errors.js";
import type { ProviderKey } from "../protocol/provider-key.js";
import { unlessAborted } from "./cancellation.js";
import type { Answer, Request } from "./exchange.js";
import { openChannel, type Channel, type Destination, type HandshakeOptions } from "./handshake.js";
import { TransportError } from "./transport-error.js";

// Long enough for a host to restart its enclave; short enough that a dead host is reported soon.
const RETRY_DELAYS_MS = [25, 50, 100, 200, 400, 800, 1_200, 1_200];
const MAX_SEND_ATTEMPTS = 3;

/** Asked again at each connection, since the local host's port changes when it restarts. */
export type Locate = () => Destination;

/** A channel to one realm that opens again, and attests again, when it is next needed. */
export class Link {
  readonly #locate: Locate;
  readonly #key: ProviderKey;
  readonly #closing = new AbortController();
  #channel: Channel;
  #reopening: Promise<Channel> | undefined;

  private constructor(locate: Locate, key: ProviderKey, channel: Channel) {
    this.#locate = locate;
    this.#key = key;
    this.#channel = channel;
  }

  static async open(locate: Locate, key: ProviderKey): Promise<Link> {
    const { signal } = new AbortController();
    return new Link(locate, key, await openPatiently(locate, { key, previous: undefined, signal }));
  }

  /** The latest channel, which may have closed since. */
  get channel(): Channel {
    return this.#channel;
  }

  /** Sends `request` again on a new connection only if it certainly had no effect on the old one. */
  async send(request: Request, signal?: AbortSignal): Promise<Answer> {
    for (let attempt = 1; ; attempt++) {
      const channel = this.#channel.connection.isOpen ? this.#channel : await unlessAborted(this.#reopen(), signal);
      try {
        return await channel.connection.send(request, signal);
      } catch (error) {
        if (!(error instanceof TransportError) || error.mayHaveRun || attempt === MAX_SEND_ATTEMPTS) throw error;
      }
    }
  }

  async close(): Promise<void> {
    this.#closing.abort();
    this.#channel.connection.close(closedError);
    await this.#reopening?.catch(() => undefined);
  }

  #reopen(): Promise<Channel> {
    this.#reopening ??= this.#replaceChannel().finally(() => (this.#reopening = undefined));
    return this.#reopening;
  }

  async #replaceChannel(): Promise<Channel> {
    const { signal } = this.#closing;
    try {
      signal.throwIfAborted();
      this.#channel = await openPatiently(this.#locate, { key: this.#key, previous: this.#channel, signal });
    } catch (error) {
      throw signal.aborted ? closedError(false) : error;
    }
    if (signal.aborted) this.#channel.connection.close(closedError);
    return this.#channel;
  }
}

async function openPatiently(locate: Locate, options: HandshakeOptions): Promise<Channel> {
  for (const delayMs of RETRY_DELAYS_MS) {
    try {
      return await openChannel(locate(), options);
    } catch (error) {
      // A host that was never there is more likely a wrong address than a restart.
      const mayPass = error instanceof TransportError && (error.kind === "dropped" || options.previous !== undefined);
      if (!mayPass) throw error;
      await sleep(delayMs, undefined, { signal: options.signal });
    }
  }
  return openChannel(locate(), options);
}

function closedError(mayHaveRun: boolean): TfaasError {
  const message = "The client was closed. Await its calls before close(), or call connect() for a new one.";
  return new TfaasError("UNAVAILABLE", message, { mayHaveRun });
}
