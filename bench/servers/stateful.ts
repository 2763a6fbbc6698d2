// Two servers that give a handler `ctx.kv` over one Valkey. Each has `count` URLs, for as many sets of keys.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ScratchProject } from "../../scripts/lib/scratch-project.js";
import type { Deployment } from "../../sdk/index.js";
import { peerFolder, startPeer } from "./peer.js";
import type { Server } from "./server.js";

export async function startTfaasOn(store: string, source: string, count: number): Promise<Server> {
  const project = new ScratchProject();
  const files = Array.from({ length: count }, (_, index) => `state-${index}.js`);
  for (const file of files) writeFileSync(join(project.folder, file), source);
  const { pids, stop } = await project.startHost("--store", store);
  const output = await project.tfaas("deploy", "--public", "--json", ...files);
  const { functions, ca } = JSON.parse(output) as { functions: Deployment[]; ca: string };
  return {
    urls: functions.map(({ url }) => url),
    ca: readFileSync(ca, "utf8"),
    pids: [pids.host, pids.enclave],
    stop: async () => stop(),
  };
}

export async function startNodeOn(store: string, source: string, count: number): Promise<Server> {
  const { folder, ca } = await peerFolder("node");
  const module = join(folder, "state.mjs");
  writeFileSync(module, source);
  const program = join(__dirname, "node-valkey-program.mjs");
  const { origin, pid, stop } = await startPeer(process.execPath, [program, store, module], folder);
  return { urls: Array<string>(count).fill(`${origin}/`), ca, pids: [pid], stop };
}
