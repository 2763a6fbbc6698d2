// How both Node peers serve. They are plain JavaScript, so that no loader is measured.
import { readFileSync } from "node:fs";
import { createServer } from "node:https";

/**
 * Serves a module's default export, and prints the address. A failure ends the process, and so the benchmark.
 * @param {string} module
 * @param {object} [context] - Its second argument.
 */
export async function serveJson(module, context) {
  /** @type {unknown} */
  const loaded = await import(module);
  const run = /** @type {{ default: (input: unknown, context?: object) => unknown }} */ (loaded).default;
  const server = createServer({ key: readFileSync("key.pem"), cert: readFileSync("cert.pem"), minVersion: "TLSv1.3" });

  server.on("request", (request, response) => {
    const answer = (/** @type {unknown} */ value) => {
      const output = JSON.stringify(value);
      // With its length known, the answer leaves in one write.
      response.writeHead(200, { "content-type": "application/json", "content-length": Buffer.byteLength(output) });
      response.end(output);
    };
    let body = "";
    request.setEncoding("utf8");
    request.on("data", (/** @type {string} */ chunk) => (body += chunk));
    request.on("end", () => {
      const result = run(JSON.parse(body), context);
      if (result instanceof Promise) void result.then(answer);
      else answer(result);
    });
  });

  server.listen(0, "127.0.0.1", () => console.log(JSON.stringify(server.address())));
}
