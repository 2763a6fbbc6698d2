import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { temporaryFolder } from "../../scripts/lib/clean-up.js";
import type { Server } from "../servers/server.js";
import type { Load, LoadResult } from "./load.js";
import { runNative } from "./native.js";

const longestMs = 300_000;

/** Applies a load over HTTPS/1.1 with bench/native/load.cc, which checks every answer. The URLs share one port. */
export async function driveWithHttps({ urls }: Pick<Server, "urls">, load: Load): Promise<LoadResult> {
  const folder = temporaryFolder("load");
  const outputOf = (typeof load.output === "function" ? load.output : () => load.output) as (index: number) => unknown;
  const fields = urls.flatMap((url, index) => [requestTo(new URL(url), load.input), bodyOf(outputOf(index))]);
  writeFileSync(
    join(folder, "plan"),
    Buffer.concat(fields.flatMap((field) => [Buffer.from(`${field.length}\n`), field])),
  );
  const { port } = new URL(urls[0] ?? "");
  const limits = [load.concurrency, Math.ceil(Math.min(load.durationMs, longestMs)), load.calls ?? 2 ** 40].map(String);
  const args = [join(folder, "plan"), port, ...limits, load.reconnects ? "reconnect" : "keep"];
  const latenciesUs = (await runNative("tfaas-load", args)).trim().split("\n").map(Number);
  rmSync(folder, { recursive: true });
  return { seconds: (latenciesUs.pop() ?? NaN) / 1e6, latenciesUs };
}

/** Calls each function once, one after another. */
export function callEach(server: Pick<Server, "urls">, load: Pick<Load, "input" | "output" | "reconnects">) {
  return driveWithHttps(server, { ...load, concurrency: 1, durationMs: Infinity, calls: server.urls.length });
}

function requestTo({ host, pathname }: URL, input: unknown): Buffer {
  const body = bodyOf(input);
  const type = input instanceof Uint8Array ? "application/octet-stream" : "application/json";
  const head = `POST ${pathname} HTTP/1.1\r\nhost: ${host}\r\nuser-agent: tfaas-load\r\naccept: */*\r\n`;
  return Buffer.concat([Buffer.from(`${head}content-type: ${type}\r\ncontent-length: ${body.length}\r\n\r\n`), body]);
}

function bodyOf(value: unknown): Uint8Array {
  return value instanceof Uint8Array ? value : Buffer.from(JSON.stringify(value));
}
