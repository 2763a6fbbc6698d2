// Answers the emulator's outbound requests. Its enclave sends each one here, with the whole URL, as to an HTTP proxy.
import { once } from "node:events";
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { reasonOf, TfaasError } from "../sdk/errors.js";
import { bodyOf, headersOf, SERVER_OPTIONS, sendResponse, signalOf } from "../shared/node-http.js";
import { withOwnJson } from "./own-realm.js";

/**
 * Answers each request that a function's `egress` allows. `Response.error()` makes the function's `fetch` fail.
 *
 * @example
 * const bureau: FetchMock = (request) => Response.json({ score: request.url.endsWith("/ann") ? 700 : 400 });
 */
export type FetchMock = (request: Request) => Response | Promise<Response>;

interface Mishap {
  message: string;
  thrown?: unknown;
}

export class MockNetwork {
  readonly #server: Server;
  readonly #mock: FetchMock | undefined;
  /** For each call in flight, what went wrong here meanwhile. */
  readonly #calls = new Set<Mishap[]>();

  constructor(mock: FetchMock | undefined) {
    this.#mock = mock;
    this.#server = createServer(SERVER_OPTIONS, (incoming, outgoing) => void this.#serve(incoming, outgoing)).unref();
  }

  /** Gives its address. */
  async listen(): Promise<string> {
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
    return `127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
  }

  async close(): Promise<void> {
    const closed = once(this.#server.close(), "close");
    this.#server.closeAllConnections();
    await closed;
  }

  /** A function sees only that its `fetch` failed. This tells the test why, and a handler cannot swallow an assertion. */
  async explain<T>(call: () => Promise<T>): Promise<T> {
    const mishaps: Mishap[] = [];
    this.#calls.add(mishaps);
    const [outcome] = await Promise.allSettled([call()]);
    this.#calls.delete(mishaps);
    const assertion = mishaps.find(({ thrown }) => isAssertion(thrown));
    if (assertion) throw assertion.thrown;
    if (outcome.status === "fulfilled") return outcome.value;
    const error: unknown = outcome.reason;
    const [first] = mishaps;
    if (!first || !(error instanceof TfaasError)) throw error;
    const { code, message, requestId, mayHaveRun } = error;
    throw new TfaasError(code, `${message}\n${first.message}`, { cause: first.thrown, requestId, mayHaveRun });
  }

  async #serve(incoming: IncomingMessage, outgoing: ServerResponse): Promise<void> {
    const { method = "", url = "", socket } = incoming;
    const signal = signalOf(outgoing);
    // The function would repeat a request that fails on a reused connection.
    outgoing.shouldKeepAlive = false;
    if (!this.#mock) {
      outgoing.destroy();
      return this.#record({ message: `Nothing answers ${method} ${url}. Pass a fetch option to startEmulator().` });
    }
    try {
      const init = { method, headers: headersOf(incoming), body: bodyOf(incoming), duplex: "half", signal } as const;
      const response = checkResponse(await this.#mock(withOwnJson(new Request(url, init))));
      if (response.type === "error") outgoing.destroy();
      else await sendResponse(response, headersToSend(response), outgoing);
    } catch (thrown) {
      // If the function gave the request up, the mock's streams were bound to fail.
      const wasGivenUp = socket.destroyed;
      outgoing.destroy();
      if (wasGivenUp && !isAssertion(thrown)) return;
      this.#record({ message: `The fetch mock failed for ${method} ${url}: ${reasonOf(thrown)}`, thrown });
      console.error(`tfaas/testing: the fetch mock failed for ${method} ${url}:`, thrown);
    }
  }

  #record(mishap: Mishap): void {
    for (const mishaps of this.#calls) mishaps.push(mishap);
  }
}

function checkResponse(response: Response): Response {
  if (Object.prototype.toString.call(response) !== "[object Response]") {
    throw new TypeError(`it gave ${typeof response}, not a Response. To fail a request, return Response.error().`);
  }
  if (response.bodyUsed) throw new TypeError("its Response was read already. Make a new one for each request.");
  return response;
}

function headersToSend(response: Response): Headers {
  const headers = new Headers(response.headers);
  // One from the real `fetch` has been decoded, but keeps the headers that it came with.
  if (response.type !== "default") for (const name of ["content-encoding", "content-length"]) headers.delete(name);
  return headers;
}

/** Jest's have a `matcherResult`. Those of Vitest, Chai and node:assert go by this name. */
function isAssertion(thrown: unknown): boolean {
  const error = Object(thrown) as { name?: unknown };
  return "matcherResult" in error || error.name === "AssertionError";
}
