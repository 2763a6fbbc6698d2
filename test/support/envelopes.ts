import type { Client, ConnectOptions } from "../../sdk/index.js";
import type { TestHost } from "./host.js";
import { overHttp1, startProxy, wholeOf, type Forward, type TestProxy } from "./proxy.js";

export const ENVELOPE_PATH = "/.well-known/tfaas/envelope";
export const HEADER_BYTES = 74;
export const REPLY_NONCE_BYTES = 32;

/** The owner's client, which reaches the host by envelopes, through a proxy that mounts it under a prefix. */
export function useProxy(host: TestHost, over = overHttp1 as (port: () => number) => Forward) {
  const forward = over(() => host.port);
  const way = {
    forward,
    proxy: undefined as unknown as TestProxy,
    client: undefined as unknown as Client,
    connect: (options?: ConnectOptions) =>
      host.connect({ host: `${way.proxy.url}/mounted/here/`, envelopes: true, ...options }),
  };
  beforeAll(async () => {
    way.proxy = await startProxy(forward);
    way.client = await way.connect();
  });
  afterEach(() => (way.proxy.meddle = undefined));
  afterAll(() => way.proxy.close());
  return way;
}

/** A plain POST, as a queue's worker would send. */
export async function deliver(host: TestHost, envelope: Uint8Array, forward = overHttp1(() => host.port)) {
  const reply = await forward({ method: "POST", path: ENVELOPE_PATH, headers: {}, body: Buffer.from(envelope) });
  return { ...reply, body: await wholeOf(reply.body) };
}

/** What comes before the chunks, and then each chunk with its length. */
export function partsOf(sealed: Buffer, startBytes: number): Buffer[] {
  const parts = [sealed.subarray(0, startBytes)];
  for (let offset = startBytes; offset < sealed.length; offset += parts.at(-1)!.length) {
    const length = sealed.readUInt32BE(offset);
    parts.push(sealed.subarray(offset, length === 0 ? undefined : offset + 4 + length));
  }
  return parts;
}
