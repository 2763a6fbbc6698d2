import { createHash } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { LOOPBACK_RANGES } from "../../sdk/host/listen.js";
import { useHost } from "../support/host.js";
import { cases } from "./probes/node-http.js";

const routes: Record<string, RequestListener> = {
  async "/echo"(request, response) {
    const { connection, ...headers } = request.headers;
    const hash = createHash("sha256").update(await buffer(request));
    response.end(JSON.stringify([request.method, request.url, headers, hash.digest("hex")]));
  },
  "/mirror": (request, response) => request.pipe(response),
  "/moved"(_request, response) {
    const headers = {
      location: "/echo",
      "set-cookie": ["a=1", "b=2"],
      "x-twice": ["1", "2"],
      "content-encoding": "gzip",
    };
    response.writeHead(302, "Elsewhere", headers).end("not gzip");
  },
  "/hang-up": (request) => request.socket.destroy(),
  "/cut": (request, response) => response.write("part", () => setTimeout(() => request.socket.destroy(), 50)),
  "/silent": () => undefined,
  "/endless": (_request, response) => response.write("part"),
};

const host = useHost(undefined, { allowEgress: LOOPBACK_RANGES });
const server = createServer((request, response) => routes[request.url?.split("?")[0] ?? ""]?.(request, response));
let origin: string;

beforeAll(async () => {
  await once(server.listen(0, "127.0.0.1"), "listening");
  origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  host.sandbox.write("cases.ts", readFileSync(join(__dirname, "probes/node-http.ts")));
  await host.deploy({
    "client.ts": `
      import http from "node:http";
      import { cases } from "./cases";
      export const config = { egress: ["${origin}"] };
      const failureOf = (start) => new Promise((_, reject) => start().on("error", reject)).catch((error) => error.message);
      export default ({ name, options }) =>
        name ? cases[name]("${origin}") : failureOf(() => (options ? http.get(options) : http.createServer().listen(0, "127.0.0.1")));`,
  });
});

afterAll(() => {
  server.close().closeAllConnections();
});

it.each(Object.keys(cases))("matches Node in %s", async (name) => {
  const expected = JSON.parse(JSON.stringify(await cases[name]?.(origin)));
  expect(await host.client.call("client", { name })).toEqual(expected);
});

it.each([
  [undefined, "cannot listen on a port"],
  [{ host: "127.0.0.1", port: 1 }, "not in the function's egress list"],
  [{ host: "127.0.0.1", path: "http://127.0.0.1/" }, "through a proxy"],
  [{ host: "127.0.0.1", ca: "PEM" }, "caCerts"],
])("says why it refuses %j", async (options, reason) => {
  expect(await host.client.call("client", { options })).toContain(reason);
});
