// Each case runs in Node and in an isolate, against the same server, and gives what it saw.
import { once } from "node:events";
import http, { type ClientRequest, type IncomingMessage } from "node:http";
import https from "node:https";
import { PassThrough, Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";

const codeOf = (error: unknown) => (error as { code?: string }).code;

async function responseTo(request: ClientRequest): Promise<IncomingMessage> {
  return (await once(request, "response"))[0];
}

async function echoOf(request: ClientRequest): Promise<unknown> {
  return JSON.parse(await text(await responseTo(request)));
}

/** The events of a request and of its response. Node's order between the two is not kept. */
async function eventsOf(
  request: ClientRequest,
  onResponse: (response: IncomingMessage) => unknown = (r) => r.resume(),
) {
  const log = (source: ClientRequest | IncomingMessage, names: string[], seen: string[]) => {
    for (const name of names) source.on(name, (error) => seen.push(name === "error" ? `error ${codeOf(error)}` : name));
    return new Promise((resolve) => source.on("close", resolve));
  };
  const seen = { request: [], response: [] };
  let responseClosed: unknown;
  request.on("response", (response) => {
    responseClosed = log(response, ["end", "aborted", "error", "close"], seen.response);
    onResponse(response);
  });
  await log(request, ["socket", "response", "timeout", "error", "close"], seen.request);
  await responseClosed;
  return seen;
}

export const cases: Record<string, (origin: string) => unknown> = {
  async "a GET with options"(origin) {
    const { hostname, port } = new URL(origin);
    return echoOf(http.get({ hostname, port, path: "/echo?a=b", auth: "u:é", headers: { "X-Test": ["1", "2"] } }));
  },
  async "a whole body"(origin) {
    return echoOf(http.request(new URL("/echo", origin), { method: "post" }).end("é"));
  },
  async "a GET with a body"(origin) {
    return echoOf(http.request(`${origin}/echo`, { headers: { "content-length": 2 } }).end("6162", "hex"));
  },
  async "a piped body"(origin) {
    const request = http.request(`${origin}/echo`, { method: "PUT" });
    const chunks = Array.from({ length: 40 }, (_, index) => `${index}`.repeat(20_000));
    return (await Promise.all([echoOf(request), pipeline(Readable.from(chunks), request)]))[0];
  },
  async "a written body of a stated length"(origin) {
    const request = http.request(`${origin}/echo`, { method: "POST", headers: { "Content-Length": "4" } });
    request.write("ab", () => request.end("cd"));
    return echoOf(request);
  },
  async "streaming both ways at once"(origin) {
    const request = http.request(`${origin}/mirror`, { method: "POST" });
    request.write("1");
    const seen = [];
    for await (const chunk of await responseTo(request)) {
      if (seen.push(String(chunk)) < 3) request.write(`${seen.length + 1}`);
      else request.end();
    }
    return seen;
  },
  async "a response that is neither followed nor decoded"(origin) {
    const response = await responseTo(http.get(`${origin}/moved`));
    const { statusCode, statusMessage, headers } = response;
    const body = await text(response);
    return [
      statusCode,
      statusMessage,
      headers.location,
      headers["set-cookie"],
      headers["x-twice"],
      body,
      response.complete,
    ];
  },
  "the events of a success": (origin) => eventsOf(http.get(`${origin}/echo`)),
  "the events of a HEAD": (origin) => eventsOf(http.request(`${origin}/echo`, { method: "HEAD" }).end()),
  "a server that hangs up": (origin) => eventsOf(http.get(`${origin}/hang-up`)),
  "a response that is cut short": (origin) => eventsOf(http.get(`${origin}/cut`)),
  "a timeout"(origin) {
    const request = http.get(`${origin}/silent`, { timeout: 30 });
    return eventsOf(request.on("timeout", () => request.destroy()));
  },
  "a signal": (origin) => eventsOf(http.get(`${origin}/silent`, { signal: AbortSignal.timeout(30) })),
  "a request destroyed during its response": (origin) => {
    const request = http.get(`${origin}/endless`);
    return eventsOf(request, () => request.destroy());
  },
  "a response destroyed": (origin) => eventsOf(http.get(`${origin}/endless`), (response) => response.destroy()),
  "bad arguments"(origin) {
    const attempts = [
      () => https.get(origin),
      () => http.get(origin, { method: "a b" }),
      () => http.get(origin, { path: "/a b" }),
      () => http.get(origin, { headers: { "a b": "c" } }),
      () => http.get(origin, { headers: { a: "b\r\nc: d" } }),
      () => http.get(origin, { headers: { a: undefined } }),
      () => http.get(`${origin}/echo`).setHeader("late", "1"),
    ];
    return Promise.all(attempts.map((attempt) => Promise.resolve().then(attempt).then(String, codeOf)));
  },
  async "a server's response, on a socket of the caller's own"() {
    const replies: Record<string, (response: http.ServerResponse) => unknown> = {
      GET: (response) => response.setHeader("X-A", "1").writeHead(201, ["X-A", "2"]).end("é"),
      HEAD: (response) => response.end("dropped"),
      DELETE: (response) => response.writeHead(204, "Gone", { "X-A": ["1", "2"] }).end("dropped"),
      PUT: (response) => Readable.from(["a", "b"]).pipe(response),
    };
    const server = http.createServer((request, response) => replies[request.method ?? ""]?.(response));
    const seen = [];
    for (const method of Object.keys(replies)) {
      const request = { method, httpVersionMajor: 1, httpVersionMinor: 0, headers: {} } as IncomingMessage;
      const [response, socket] = [new http.ServerResponse(request), new PassThrough()];
      response.assignSocket(socket as never);
      server.emit("request", request, response);
      await once(response, "finish");
      const [head = "", body] = (await text(socket.end())).split("\r\n\r\n");
      const late = await Promise.resolve()
        .then(() => response.writeHead(500))
        .catch(codeOf);
      seen.push([head.toLowerCase().match(/^(http|x-a).*/gm), body, response.headersSent, late]);
    }
    return [seen, server.listening, server.address()];
  },
  "agents and constants"() {
    const agent = new https.Agent({ maxSockets: 3 });
    const codes = Object.entries(http.STATUS_CODES).filter(([code]) => code !== "413" && code !== "422");
    return [agent instanceof http.Agent, agent.maxSockets, http.METHODS.filter((name) => name !== "QUERY"), codes];
  },
};
