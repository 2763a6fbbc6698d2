// Deploys life-quote.ts, serves the page, and passes its envelopes on. In production a web server does the last two.
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { request } from "node:https";
import { pipeline } from "node:stream";
import { fileURLToPath } from "node:url";
import { connect } from "tfaas";
import { bundle } from "tfaas/bundler";

const client = await connect();
const deployed = await client.deploy([await bundle(fileURLToPath(new URL("life-quote.ts", import.meta.url)))]);
const { mode, realm, council, tenants, epoch, measurement, caCertificate } = client.attestation;
await client.close();

// What the page insists on. For a remote host, this is the tfaas.lock that "tfaas deploy" writes.
const functions = Object.fromEntries(deployed.map(({ id, hash }) => [id, [hash]]));
const lock = { version: 1, hosts: { [client.host]: { mode, realm, council, tenants, epoch, measurement, functions } } };

const read = (/** @type {string} */ path, base = import.meta.url) => readFile(new URL(path, base));
const sdk = await read("dist/browser/tfaas.mjs", import.meta.resolve("tfaas/package.json"));
const files = new Map([
  ["/", { type: "text/html", body: await read("public/index.html") }],
  ["/style.css", { type: "text/css", body: await read("public/style.css") }],
  ["/page.js", { type: "text/javascript", body: await read("public/page.js") }],
  ["/tfaas.mjs", { type: "text/javascript", body: sdk }],
  ["/tfaas.lock", { type: "application/json", body: Buffer.from(JSON.stringify(lock)) }],
]);

const server = createServer((incoming, response) => {
  const { method, url = "" } = incoming;
  if (url.startsWith("/.well-known/tfaas/")) {
    const outgoing = request(`https://${client.host}${url}`, { method, ca: caCertificate }, (reply) => {
      pipeline(reply, response.writeHead(reply.statusCode ?? 502, reply.headers), () => undefined);
    });
    outgoing.on("error", () => (response.headersSent ? response.destroy() : response.writeHead(502).end()));
    return void incoming.pipe(outgoing);
  }
  const file = files.get(url);
  if (!file) return void response.writeHead(404).end();
  // With no form action, a page whose script fails cannot send the answers in the clear.
  const policy = "default-src 'self'; img-src data:; form-action 'none'";
  response.writeHead(200, { "content-type": `${file.type}; charset=utf-8`, "content-security-policy": policy });
  response.end(file.body);
});

server.listen(Number(process.env["PORT"] ?? 8787), "127.0.0.1", () => {
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  console.log(`Open http://127.0.0.1:${port}`);
});
