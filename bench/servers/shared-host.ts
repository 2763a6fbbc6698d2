import { ScratchProject, type RunningHost } from "../../scripts/lib/scratch-project.js";
import type { Client } from "../../sdk/index.js";
import { generateKeyLine } from "../../sdk/protocol/provider-key.js";
import { bundleText } from "./bundles.js";
import { connectTo } from "./tfaas.js";

/** An emulated host with a budget of 1 GB, for several providers. */
export async function startSharedHost() {
  const project = new ScratchProject();
  const { address, stop } = await project.startHost("--memory-mb", "1024");
  const clients: Client[] = [];
  return {
    /** Read afresh, as the host may have replaced its enclave. */
    async pids(): Promise<number[]> {
      const status = JSON.parse(await project.tfaas("host", "status", "--json")) as Pick<RunningHost, "pids">;
      return [status.pids.host, status.pids.enclave];
    },
    build: (name: string, source: string) => bundleText(project.folder, name, source),
    async newProvider(): Promise<Client> {
      const client = await connectTo(project, address, await generateKeyLine());
      clients.push(client);
      return client;
    },
    async stop(): Promise<void> {
      await Promise.all(clients.map((client) => client.close()));
      stop();
    },
  };
}

/** Throws unless the function gives this output. Gives the time that it took, in ms. */
export async function timeCall(client: Client, name: string, input: unknown, expected: unknown): Promise<number> {
  const startMs = performance.now();
  const output = await client.call(name, input);
  const tookMs = performance.now() - startMs;
  if (output !== expected) throw new Error(`${name} gave ${JSON.stringify(output)}, not ${JSON.stringify(expected)}`);
  return tookMs;
}
