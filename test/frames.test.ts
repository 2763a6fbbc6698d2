// What the enclave does with a client that breaks the protocol.
import { once } from "node:events";
import { connect } from "node:net";
import { exporterOf } from "../sdk/channel/dial.js";
import { loadProviderKey } from "../sdk/home/key-file.js";
import { decodeText } from "../sdk/protocol/bytes.js";
import { transcript } from "../sdk/protocol/crypto.js";
import { encodeFrameHead } from "../sdk/protocol/frames.js";
import { signBundles } from "../sdk/protocol/manifests.js";
import { lengths } from "./support/fake-host.js";
import { ECHO, PUBLIC_ECHO, SLEEPER, useHost } from "./support/host.js";
import { rawChannel, type RawChannel } from "./support/raw-channel.js";

const host = useHost({
  "open.ts": PUBLIC_ECHO,
  "sleeper.ts": `export const config = { public: true };\n${SLEEPER}`,
});
const callOf = (name: string) => ({ case: "call", value: { functionId: `${host.client.provider}/${name}` } }) as const;
let channel: RawChannel;
let enclave: number;

beforeEach(async () => {
  enclave = host.status.pids.enclave;
  channel = await rawChannel(host.port);
});
afterEach(async () => {
  channel.socket.destroy();
  expect(await host.client.call("open", "unharmed")).toBe("unharmed");
  expect(host.status.pids.enclave).toBe(enclave);
});

async function authenticate(exporter: Uint8Array): Promise<void> {
  const key = await loadProviderKey();
  const signature = await key.sign(transcript("tfaas/1 provider proof", host.client.attestation.realm, exporter));
  channel.send(2, { case: "authenticate", value: { publicKey: key.publicKey, signature } });
}

describe("fails the connection for", () => {
  it("a call before attestation", async () => {
    channel.send(1, callOf("open"));
    expect((await channel.nextFailure()).code).toBe("BAD_INPUT");
    await channel.closed();
  });

  it.each<[string, () => unknown]>([
    [
      "a head that is not protobuf",
      () => channel.socket.write(Buffer.concat([lengths(3, 0), Buffer.of(255, 255, 255)])),
    ],
    ["a head past 64 KiB", () => channel.socket.write(lengths(0xffff_ffff, 0))],
    ["the id 0", () => channel.send(0, callOf("open"))],
    ["an id still in flight", () => [5, 5].forEach((id) => channel.send(id, callOf("sleeper"), Buffer.from("5000")))],
    ["a provider's proof made for another connection", () => authenticate(new Uint8Array(32))],
  ])("%s", async (_, misbehave) => {
    await channel.attest();
    await misbehave();
    expect((await channel.nextFailure()).id).toBe(0);
    await channel.closed();
  });

  it("bytes that are not TLS", async () => {
    const socket = connect(host.port, "127.0.0.1").resume();
    socket.write("GET / HTTP/1.1\r\n\r\n");
    await once(socket, "close");
  });
});

describe("refuses", () => {
  it("an input past 32 MiB before any of it has arrived", async () => {
    await channel.attest();
    channel.socket.write(encodeFrameHead(2, callOf("open"), 32 * 1024 * 1024 + 1));
    expect((await channel.nextFailure()).code).toBe("TOO_LARGE");
  });

  it("a provider's deploy past 128 MiB before any of it has arrived", async () => {
    await channel.attest();
    await authenticate(exporterOf(channel.socket));
    await channel.next();
    channel.socket.write(encodeFrameHead(3, { case: "deploy", value: {} }, 128 * 1024 * 1024 + 1));
    expect(await channel.nextFailure()).toEqual({ id: 3, code: "TOO_LARGE" });
  });

  it("an input that is not JSON, and serves the next", async () => {
    await channel.attest();
    channel.send(2, callOf("open"), Buffer.from("{"));
    expect(await channel.nextFailure()).toEqual({ id: 2, code: "BAD_INPUT" });
    channel.send(3, callOf("open"), Buffer.from("[]"));
    expect(decodeText((await channel.next()).payload)).toBe("[]");
  });

  it("a provider's signed bundle from a connection that is not the provider's", async () => {
    const built = await host.build("replayed.ts", ECHO);
    const { payload } = await signBundles([built], await loadProviderKey(), host.client.attestation.realm);
    await channel.attest();
    channel.send(2, { case: "deploy", value: {} }, payload);
    expect(await channel.nextFailure()).toEqual({ id: 2, code: "UNAUTHORIZED" });
  });

  it("a bundle signed for another realm", async () => {
    const { payload } = await signBundles(
      [await host.build("foreign.ts", ECHO)],
      await loadProviderKey(),
      "0".repeat(32),
    );
    await channel.attest();
    await authenticate(exporterOf(channel.socket));
    expect((await channel.next()).frame.reply.case).toBe("done");
    channel.send(3, { case: "deploy", value: {} }, payload);
    expect(await channel.nextFailure()).toEqual({ id: 3, code: expect.stringMatching(/^(BAD_INPUT|UNAUTHORIZED)$/) });
  });
});

it("reads a frame that arrives a byte at a time", async () => {
  await channel.attest();
  for (const byte of [...encodeFrameHead(2, callOf("open"), 2), ...Buffer.from("42")]) {
    await new Promise((resolve) => channel.socket.write(Buffer.of(byte), resolve));
  }
  expect(decodeText((await channel.next()).payload)).toBe("42");
});
