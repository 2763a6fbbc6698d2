// Two servers that give a handler `ctx.kv` over one Valkey.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ScratchProject } from "../../scripts/lib/scratch-project.js";
import type { Deployment } from "../../sdk/index.js";
import { peerFolder, startPeer } from "./peer.js";
import type { Server } from "./server.js";

export async function startTfaasOn(store: string, source: string): Promise<Server> {
  const project = new ScratchProject();
  writeFileSync(join(project.folder, "state.js"), source);
  const { pids, stop } = await project.startHost("--store", store);
  const output = await project.tfaas("deploy", "--public", "--json", "state.js");
  const { functions, ca } = JSON.parse(output) as { functions: Deployment[]; ca: string };
  return {
    urls: functions.map(({ url }) => url),
    ca: readFileSync(ca, "utf8"),
    pids: [pids.host, pids.enclave],
    stop: async () => stop(),
  };
}

export async function startNodeOn(store: string, source: string): Promise<Server> {
  const { folder, ca } = await peerFolder("node");
  const module = join(folder, "state.mjs");
  writeFileSync(module, source);
  const program = join(__dirname, "node-valkey-program.mjs");
  const { origin, pid, stop } = await startPeer(process.execPath, [program, store, module], folder);
  return { urls: [`${origin}/`], ca, pids: [pid], stop };
}
