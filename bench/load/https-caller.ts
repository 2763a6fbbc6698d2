import { once } from "node:events";
import type { IncomingMessage } from "node:http";
import { Agent, request } from "node:https";
import { text } from "node:stream/consumers";

const timeoutMs = 30_000;

/** Makes single calls over a kept-alive connection, checking the certificate and every byte of the answer. */
export class HttpsCaller {
  readonly #agent: Agent;

  constructor(ca: string) {
    this.#agent = new Agent({ ca, keepAlive: true, minVersion: "TLSv1.3" });
  }

  async expect(url: string, input: unknown, output: unknown): Promise<void> {
    const headers = { "content-type": "application/json" };
    const call = request(url, { method: "POST", headers, agent: this.#agent, signal: AbortSignal.timeout(timeoutMs) });
    const [response] = (await once(call.end(JSON.stringify(input)), "response")) as [IncomingMessage];
    const body = await text(response);
    if (response.statusCode !== 200 || body !== JSON.stringify(output)) {
      throw new Error(`${url} answered ${response.statusCode} ${body}, not ${JSON.stringify(output)}`);
    }
  }

  close(): void {
    this.#agent.destroy();
  }
}
