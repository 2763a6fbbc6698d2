import type { TfaasServer } from "../servers/tfaas.js";
import type { Load, LoadResult } from "./load.js";

/** Applies a load over one attested `tfaas/1` connection, and checks every answer. */
export async function driveWithSdk(
  { connect, names: [name = ""] }: Pick<TfaasServer, "connect" | "names">,
  load: Load,
): Promise<LoadResult> {
  const client = await connect();
  const expected = JSON.stringify(load.output);
  const latenciesUs: number[] = [];
  const startMs = performance.now();
  const keepCalling = async () => {
    while (performance.now() - startMs < load.durationMs) {
      const sentMs = performance.now();
      const output = await client.call(name, load.input);
      latenciesUs.push((performance.now() - sentMs) * 1000);
      if (JSON.stringify(output) !== expected)
        throw new Error(`${name} gave ${JSON.stringify(output)}, not ${expected}`);
    }
  };
  try {
    await Promise.all(Array.from({ length: load.concurrency }, keepCalling));
    return { latenciesUs, seconds: (performance.now() - startMs) / 1000 };
  } finally {
    await client.close();
  }
}
