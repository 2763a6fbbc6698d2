// Providers' own names on a test's host. Every connection is to 127.0.0.1, whatever its SNI.
import { generateKeyPairSync, type KeyPairKeyObjectResult } from "node:crypto";
import { once } from "node:events";
import { connect as connectHttp2, type OutgoingHttpHeaders } from "node:http2";
import { connect, type ConnectionOptions, type TLSSocket } from "node:tls";
import { DEFAULT_QUOTA, setAdmission } from "../../sdk/host/admission.js";
import type { Client } from "../../sdk/index.js";
import { certify, type CertificateOptions, type Certified } from "./certificates.js";
import type { TestHost } from "./host.js";

/** A function that says whose it is, and what it was asked. */
export const siteOf = (owner: string) => `
  export const config = { public: true };
  export default {
    fetch: (request: Request) =>
      Response.json(
        { owner: "${owner}", url: request.url, cookie: request.headers.get("cookie") },
        { headers: { "set-cookie": "seen=1" } },
      ),
  };`;

export const ecKey = (namedCurve = "P-256") => generateKeyPairSync("ec", { namedCurve });

export function useDomains(host: TestHost) {
  let root: Certified;
  let issuer: Certified;
  const sockets: TLSSocket[] = [];
  beforeAll(async () => {
    root = await certify("root", { ca: true });
    issuer = await certify("issuer", { ca: true, issuer: root });
  });
  afterEach(() => sockets.splice(0).forEach((socket) => socket.destroy()));

  /** Callers trust only the root, so they need all of this chain. */
  async function chainFor(hosts: string[], options: CertificateOptions): Promise<string> {
    return (await certify("site", { issuer, hosts, ...options })).pem + issuer.pem;
  }

  async function credentials(hosts: string[], pair: KeyPairKeyObjectResult = ecKey(), options?: CertificateOptions) {
    const publicKey = new Uint8Array(pair.publicKey.export({ type: "spki", format: "der" }));
    const key = pair.privateKey.export({ type: "pkcs8", format: "pem" }).toString();
    return { cert: await chainFor(hosts, { publicKey, ...options }), key };
  }

  const grant = ({ provider }: Client, ...hostnames: string[]) =>
    setAdmission(host.sandbox.dataDir, provider, DEFAULT_QUOTA, hostnames);

  /** Grants a name, and has it serve the client's function "site". */
  async function serve(client: Client, hostname: string, hosts = [hostname], pair = ecKey()) {
    await grant(client, hostname);
    const given = await credentials(hosts, pair);
    await client.addDomain(hostname, "site", given);
    return given;
  }

  async function dial(servername: string, options?: ConnectionOptions): Promise<TLSSocket> {
    const socket = connect({ host: "127.0.0.1", port: host.port, servername, ca: root.pem, ...options });
    sockets.push(socket);
    await once(socket, "secureConnect");
    return socket.on("error", () => undefined);
  }

  /** One HTTP/1 request, whose head is sent as it is written. */
  async function send(servername: string, head: string, options?: ConnectionOptions) {
    const socket = await dial(servername, options);
    socket.write(`${head}\r\nConnection: close\r\n\r\n`);
    const [received, body] = Buffer.concat(await socket.toArray())
      .toString()
      .split("\r\n\r\n");
    return { status: Number(received.split(" ")[1]), head: received, ...JSON.parse(body) };
  }

  const get = (hostname: string, path = "/") => send(hostname, `GET ${path} HTTP/1.1\r\nHost: ${hostname}`);

  async function http2(servername: string, options?: ConnectionOptions) {
    const socket = await dial(servername, { ALPNProtocols: ["h2"], ...options });
    const session = connectHttp2("https://127.0.0.1", { createConnection: () => socket }).on("error", () => undefined);
    async function request(headers?: OutgoingHttpHeaders) {
      const stream = session.request({ ":authority": servername, ...headers });
      const [received] = await once(stream, "response");
      const body = Buffer.concat(await stream.toArray()).toString();
      return { status: received[":status"], headers: received, ...JSON.parse(body) };
    }
    return { request, socket };
  }

  return { chainFor, credentials, grant, serve, dial, send, get, http2 };
}
