// Serves the default export of the module that is its argument. Plain JavaScript, so that no loader is measured.
import { readFileSync } from "node:fs";
import { createServer } from "node:https";

/** @type {unknown} */
const loaded = await import(String(process.argv[2]));
const run = /** @type {{ default: (input: unknown) => unknown }} */ (loaded).default;

const server = createServer({ key: readFileSync("key.pem"), cert: readFileSync("cert.pem"), minVersion: "TLSv1.3" });

server.on("request", (request, response) => {
  let body = "";
  request.setEncoding("utf8");
  request.on("data", (/** @type {string} */ chunk) => (body += chunk));
  request.on("end", () => {
    const output = JSON.stringify(run(JSON.parse(body)));
    // With its length known, the answer leaves in one write.
    response.writeHead(200, { "content-type": "application/json", "content-length": Buffer.byteLength(output) });
    response.end(output);
  });
});

server.listen(0, "127.0.0.1", () => console.log(JSON.stringify(server.address())));
