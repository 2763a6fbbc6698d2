import { once } from "node:events";
import { connect as connectTls, createSecureContext } from "node:tls";
import { median } from "../measure/statistics.js";
import { tfaas } from "../servers/tfaas.js";
import { echo } from "./echo.js";
import type { Scenario } from "./scenario.js";

type Open = () => Promise<{ close: () => unknown }>;

export const connect: Scenario<"ms"> = {
  description: "connect() to a host that it has attested before, beside a TLS connection that checks the certificate",
  metrics: { ms: { label: "median time to connect, ms", better: "lower" } },
  async setUp({ durationMs }) {
    const server = await (await tfaas.install(echo)).start();
    const { hostname: host, port } = new URL(server.urls[0] ?? "");
    const secureContext = createSecureContext({ ca: server.ca });
    const openPlain: Open = async () => {
      const socket = connectTls({ host, port: Number(port), secureContext });
      await once(socket, "secureConnect");
      return { close: () => socket.destroy() };
    };
    const contenders = [
      { name: "tfaas", isPeer: false, measure: () => time(server.connect, durationMs), tearDown: server.stop },
      { name: "plain TLS", isPeer: true, measure: () => time(openPlain, durationMs) },
    ];
    // Unrecorded, to warm this process.
    for (const { measure } of contenders) await measure();
    return contenders;
  },
};

async function time(open: Open, durationMs: number) {
  const samples: number[] = [];
  for (const endMs = performance.now() + durationMs; performance.now() < endMs;) {
    const startMs = performance.now();
    const opened = await open();
    samples.push(performance.now() - startMs);
    await opened.close();
  }
  return { ms: median(samples) };
}
