// Connections to a test's own host that send whatever bytes a test likes.
import { once } from "node:events";
import { connect, type ConnectionOptions, type TLSSocket } from "node:tls";
import type { TestHost } from "./host.js";
import { until } from "./until.js";

export const Frame = { Data: 0, Headers: 1, Priority: 2, Reset: 3, Settings: 4, Ping: 6, GoAway: 7, Continuation: 9 };
export const Flag = { EndStream: 1, Ack: 1, EndHeaders: 4 };

/** An HTTP/2 frame. */
export function frame(type: number, flags: number, stream: number, payload: Buffer = Buffer.alloc(0)): Buffer {
  const head = Buffer.of(0, 0, 0, type, flags, 0, 0, 0, 0);
  head.writeUIntBE(payload.length, 0, 3);
  head.writeUInt32BE(stream, 5);
  return Buffer.concat([head, payload]);
}

/** A POST's header block, as HPACK literals of under 127 bytes each. */
export function postBlock(path: string): Buffer {
  const fields = { ":method": "POST", ":scheme": "https", ":authority": "localhost", ":path": path };
  const literal = (text: string) => [text.length, ...Buffer.from(text)];
  return Buffer.from(Object.entries(fields).flatMap(([name, value]) => [0, ...literal(name), ...literal(value)]));
}

export function useRawHttp(host: TestHost) {
  const sockets: TLSSocket[] = [];
  afterEach(() => sockets.splice(0).forEach((socket) => socket.destroy()));

  async function open(options?: ConnectionOptions) {
    const ca = host.client.attestation.caCertificate;
    const socket = connect({ host: "127.0.0.1", port: host.port, ca, ...options });
    sockets.push(socket);
    await once(socket, "secureConnect");
    return { socket: socket.on("error", () => undefined), closed: () => until(() => socket.destroyed) };
  }

  async function rawHttp(options?: ConnectionOptions) {
    const connection = await open(options);
    let text = "";
    connection.socket.on("data", (chunk) => (text += chunk));
    return { ...connection, text: () => text, received: (pattern: RegExp) => until(() => pattern.exec(text)) };
  }

  async function rawHttp2() {
    const connection = await open({ ALPNProtocols: ["h2"] });
    const frames: { type: number; stream: number; payload: Buffer }[] = [];
    let rest = Buffer.alloc(0);
    connection.socket.on("data", (chunk: Buffer) => {
      rest = Buffer.concat([rest, chunk]);
      for (let end; rest.length >= 9 && rest.length >= (end = 9 + rest.readUIntBE(0, 3)); rest = rest.subarray(end)) {
        frames.push({ type: rest[3], stream: rest.readUInt32BE(5), payload: rest.subarray(9, end) });
      }
    });
    const send = (...parts: Buffer[]) => connection.socket.write(Buffer.concat(parts));
    send(Buffer.from("PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"), frame(Frame.Settings, 0, 0));
    return {
      ...connection,
      send,
      frames,
      received: (type: number, stream = 0) =>
        until(() => frames.find((other) => other.type === type && other.stream === stream)),
      goAways: () =>
        frames
          .filter(({ type }) => type === Frame.GoAway)
          .map(({ payload }) => ({ lastStream: payload.readUInt32BE(0), code: payload.readUInt32BE(4) })),
    };
  }

  return { rawHttp, rawHttp2 };
}
