// OpenWhisk's action interface, in front of a host. An activation's parameter is a sealed envelope and its result the
// sealed reply, so neither OpenWhisk nor this code needs any trust.
import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import { request as requestOverTls } from "node:https";
import type { AddressInfo } from "node:net";
import { SERVER_OPTIONS, signalOf } from "../../shared/node-http.js";
import { formatAddress, type Address } from "../channel/address.js";
import { reasonOf, TfaasError } from "../errors.js";

const END_OF_ACTIVATION = "XXX_THE_END_OF_A_WHISK_ACTIVATION_XXX\n";
/** An envelope with the largest input, in base64. */
const MAX_BODY_BYTES = 48 * 1024 * 1024;
const MAX_TIMER_MS = 2 ** 31 - 1;

class ActionError extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

/** Serves /init and /run at `listen`, for the host that is reached at `host` on this machine. */
export async function serveOpenWhisk(listen: Address, host: Address): Promise<{ address: string; close: () => void }> {
  const action = new Action(host);
  const server = createServer({ ...SERVER_OPTIONS, requestTimeout: 60_000 }, (incoming, outgoing) => {
    const send = (status: number, result: object) => {
      outgoing.statusCode = status;
      outgoing.setHeader("content-type", "application/json");
      // A connection that stayed open would keep a host that drains from ending.
      if (status !== 200 || !server.listening) outgoing.setHeader("connection", "close");
      outgoing.end(JSON.stringify(result));
    };
    action.answer(incoming, signalOf(outgoing)).then(
      (result) => send(200, result),
      (error: unknown) => send(error instanceof ActionError ? error.status : 502, { error: reasonOf(error) }),
    );
  });
  // OpenWhisk freezes an idle container, and keeps its connection.
  server.keepAliveTimeout = 0;
  await once(server.listen(listen.port, listen.hostname), "listening").catch((cause: unknown) => {
    const message = `Cannot listen on ${formatAddress(listen)}: ${reasonOf(cause)}. Give --openwhisk another address.`;
    throw new TfaasError("UNAVAILABLE", message, { cause });
  });
  const { port } = server.address() as AddressInfo;
  return { address: formatAddress({ ...listen, port }), close: () => void server.close() };
}

class Action {
  readonly #host: Address;
  #isInitialized = false;

  constructor(host: Address) {
    this.#host = host;
  }

  async answer(incoming: IncomingMessage, signal: AbortSignal): Promise<object> {
    const { method, url } = incoming;
    if (url !== "/init" && url !== "/run") throw new ActionError(404, "There are only /init and /run.");
    if (method !== "POST") throw new ActionError(405, "Use POST.");
    // OpenWhisk reads the logs after each activation, and after a first initialization that failed.
    const wasInitialized = this.#isInitialized;
    try {
      const body = await readObject(incoming);
      return url === "/init" ? this.#initialize(body) : await this.#run(body, signal);
    } catch (error) {
      if (error instanceof ActionError) process.stderr.write(`${error.message}\n`);
      throw error;
    } finally {
      if (url === "/run" || (!wasInitialized && !this.#isInitialized)) await endLogs();
    }
  }

  #initialize({ value }: Record<string, unknown>): object {
    if (this.#isInitialized) throw new ActionError(403, "Cannot initialize the action more than once.");
    if (fieldsOf(value)["code"]) {
      throw new ActionError(
        400,
        'This action takes no code, as OpenWhisk could read and change it. Use "tfaas deploy".',
      );
    }
    this.#isInitialized = true;
    return { ok: true };
  }

  async #run({ value, deadline }: Record<string, unknown>, gone: AbortSignal): Promise<object> {
    if (!this.#isInitialized) throw new ActionError(403, "The action is not initialized. POST to /init first.");
    const { envelope } = fieldsOf(value);
    const bytes = Buffer.from(typeof envelope === "string" ? envelope : "", "base64");
    if (bytes.length === 0 || bytes.toString("base64") !== envelope) {
      throw new ActionError(400, 'The parameter "envelope" must be what client.seal() gave, in base64.');
    }
    // OpenWhisk sends it as a string.
    const leftMs = Math.min(Math.ceil(Number(deadline ?? Infinity) - Date.now()), MAX_TIMER_MS);
    if (!(leftMs > 0)) throw new ActionError(504, "The activation's deadline has passed, or is not a time.");
    const late = new AbortController();
    const timer = setTimeout(() => late.abort(), leftMs);
    gone.addEventListener("abort", () => late.abort());
    try {
      return { reply: (await deliver(this.#host, bytes, late.signal)).toString("base64") };
    } catch (error) {
      if (!late.signal.aborted) throw error;
      throw new ActionError(504, "The function did not answer by the activation's deadline. It may have run.");
    } finally {
      clearTimeout(timer);
    }
  }
}

async function deliver({ hostname, port }: Address, envelope: Buffer, signal: AbortSignal): Promise<Buffer> {
  const path = "/.well-known/tfaas/envelope";
  // Only the enclave can open an envelope or seal its reply, so a certificate adds nothing. A connection that was kept
  // could have been closed while the container was frozen.
  const options = { hostname, port, path, method: "POST", rejectUnauthorized: false, agent: false, signal };
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    requestOverTls(options, resolve).on("error", reject).end(envelope);
  });
  const body = await readBody(response, new ActionError(502, "The reply is over 48 MiB. Have the function give less."));
  if (response.statusCode === 200) return body;
  const { message } = fieldsOf(fieldsOf(JSON.parse(body.toString()))["error"]);
  throw new ActionError(response.statusCode ?? 502, String(message));
}

async function readObject(incoming: IncomingMessage): Promise<Record<string, unknown>> {
  const chunks = incoming.iterator({ destroyOnReturn: false });
  const body = await readBody(chunks, new ActionError(413, "The request is over 48 MiB. Seal a smaller input."));
  try {
    return fieldsOf(JSON.parse(body.toString()));
  } catch {
    throw new ActionError(400, "The request's body must be a JSON object.");
  }
}

async function readBody(chunks: AsyncIterable<Buffer>, tooLarge: ActionError): Promise<Buffer> {
  const parts: Buffer[] = [];
  let sizeBytes = 0;
  for await (const chunk of chunks) {
    if ((sizeBytes += chunk.length) > MAX_BODY_BYTES) throw tooLarge;
    parts.push(chunk);
  }
  return Buffer.concat(parts);
}

function fieldsOf(value: unknown): Record<string, unknown> {
  return Object(value) as Record<string, unknown>;
}

/** Before the answer, since OpenWhisk may then freeze the container. */
async function endLogs(): Promise<void> {
  for (const stream of [process.stdout, process.stderr]) {
    await new Promise((resolve) => stream.write(END_OF_ACTIVATION, resolve));
  }
}
