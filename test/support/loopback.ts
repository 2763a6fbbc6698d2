import { once } from "node:events";
import { connect, createServer, type AddressInfo, type Server, type Socket } from "node:net";
import { until } from "./until.js";

export interface Listening {
  address: string;
  port: number;
  /** Resolves when every connection so far has closed, so that all that was sent has arrived. */
  quiet(): Promise<unknown>;
  close(): void;
}

export async function listen(server: Server): Promise<Listening> {
  const sockets = new Set<Socket>();
  server.on("connection", (socket) => {
    sockets.add(socket);
    socket.on("error", () => undefined).on("close", () => sockets.delete(socket));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  return {
    address: `127.0.0.1:${port}`,
    port,
    quiet: () => until(() => sockets.size === 0),
    close: () => {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}

/** Passes TCP on unchanged to a loopback port, and keeps both directions' bytes. */
export async function recordingRelay(port: number) {
  const sent: Buffer[] = [];
  const received: Buffer[] = [];
  const server = createServer((near) => {
    const far = connect(port, "127.0.0.1").on("error", () => near.destroy());
    near.on("data", (chunk) => sent.push(chunk)).on("close", () => far.destroy());
    far.on("data", (chunk) => received.push(chunk));
    near.pipe(far).pipe(near);
  });
  return { ...(await listen(server)), sent: () => Buffer.concat(sent), received: () => Buffer.concat(received) };
}
