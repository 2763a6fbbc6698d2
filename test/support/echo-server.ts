import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { listen, type Listening } from "./loopback.js";

/** On loopback. /echo describes the request, in gzip if asked; /redirect leads there; all else is 404. */
export function startEchoServer(): Promise<Listening> {
  const server = createServer(async (request, response) => {
    const { method, url = "", headers } = request;
    const echo = JSON.stringify({ method, url, type: headers["content-type"], body: await text(request) });
    response.setHeader("content-type", "application/json");
    if (url === "/redirect") response.writeHead(302, { location: "/echo?redirected" }).end();
    else if (!url.startsWith("/echo")) response.writeHead(404).end("{}");
    else if (headers["accept-encoding"]?.includes("gzip"))
      response.setHeader("content-encoding", "gzip").end(gzipSync(echo));
    else response.end(echo);
  });
  return listen(server);
}
