// The three ways to reach a function, behind one interface, so that each behaviour is tested over all of them.
import { once } from "node:events";
import type { IncomingHttpHeaders, IncomingMessage } from "node:http";
import { connect, constants, type ClientHttp2Session } from "node:http2";
import { Agent, request } from "node:https";
import { Readable, type Writable } from "node:stream";
import type { TestHost } from "./host.js";

export interface Sent {
  method?: string;
  headers?: Record<string, string>;
  body?: string | Buffer | AsyncIterable<Uint8Array>;
}

export interface Answered {
  status: number;
  headers: IncomingHttpHeaders;
  /** Throws if the response is broken off. Leaving a loop over it abandons the request. */
  body: AsyncIterable<Uint8Array>;
}

export interface Transport {
  label: string;
  send(name: string, path: string, sent?: Sent): Promise<Answered>;
  /** The JSON values of a generator. */
  values(name: string, input: unknown): AsyncGenerator<unknown, void>;
}

/** Each keeps its connections between requests. Over HTTPS the function must be public. */
export function useTransports(host: TestHost): { sdk: Transport; https: Transport[]; all: Transport[] } {
  const agent = new Agent({ keepAlive: true });
  let session: ClientHttp2Session | undefined;
  afterAll(() => {
    agent.destroy();
    session?.destroy();
  });
  const origin = () => `https://${host.status.address}`;
  const pathOf = (name: string, path: string) => `/${host.client.provider}/${name}${path}`;

  const sdk: Transport = {
    label: "the SDK",
    values: (name, input) => host.client.stream(name, input),
    async send(name, path, sent) {
      const response = await host.client.fetch(name, path || "/", sent);
      const cookies = response.headers.getSetCookie();
      const headers = { ...Object.fromEntries(response.headers), ...(cookies.length > 0 && { "set-cookie": cookies }) };
      return { status: response.status, headers, body: response.body ?? Readable.from([]) };
    },
  };

  const http1 = overHttps("HTTP/1.1", async (name, path, { method, headers, body } = {}) => {
    const ca = host.client.attestation.caCertificate;
    const outgoing = request(origin(), { path: pathOf(name, path), method, headers, agent, ca });
    // Node would send the body of a DELETE or OPTIONS with no framing.
    if (typeof body === "string") outgoing.setHeader("content-length", Buffer.byteLength(body));
    writeBody(outgoing, body);
    const [incoming] = (await once(outgoing, "response")) as [IncomingMessage];
    return { status: incoming.statusCode ?? 0, headers: incoming.headers, body: incoming };
  });

  const http2 = overHttps("HTTP/2", async (name, path, { method = "GET", headers, body } = {}) => {
    session ??= connect(origin(), { ca: host.client.attestation.caCertificate }).on("error", () => undefined);
    const head = { ":method": method, ":path": pathOf(name, path), ...headers };
    const stream = session.request(head, { endStream: body === undefined });
    writeBody(stream, body);
    const [received] = (await once(stream, "response")) as [IncomingHttpHeaders];
    async function* read(): AsyncGenerator<Uint8Array> {
      try {
        yield* stream.iterator({ destroyOnReturn: false });
        if (stream.rstCode) throw new Error(`The stream was reset with ${stream.rstCode}`);
      } finally {
        stream.close(constants.NGHTTP2_CANCEL);
        stream.resume();
      }
    }
    return { status: Number(received[":status"]), headers: received, body: read() };
  });

  return { sdk, https: [http1, http2], all: [sdk, http1, http2] };
}

export const postJson = (input: unknown): Sent => ({
  method: "POST",
  headers: { "content-type": "application/json" },
  body: JSON.stringify(input),
});

function overHttps(label: string, send: Transport["send"]): Transport {
  async function* values(name: string, input: unknown): AsyncGenerator<unknown, void> {
    const { status, body } = await send(name, "", postJson(input));
    if (status !== 200) throw new Error(`The status is ${status}`);
    let rest = "";
    for await (const part of body) {
      const lines = (rest + Buffer.from(part).toString("latin1")).split("\n");
      rest = lines.pop() ?? "";
      for (const line of lines) yield JSON.parse(Buffer.from(line, "latin1").toString());
    }
    if (rest !== "") throw new Error("The last line has no end");
  }
  return { label, send, values };
}

function writeBody(outgoing: Writable, body: Sent["body"]): void {
  // A failure shows on the side of the response.
  outgoing.on("error", () => undefined);
  if (typeof body === "object" && Symbol.asyncIterator in body) Readable.from(body).pipe(outgoing);
  else if (!outgoing.writableEnded) outgoing.end(body);
}
