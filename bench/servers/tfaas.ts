import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ScratchProject } from "../../scripts/lib/scratch-project.js";
import { connect, type Client, type Deployment } from "../../sdk/index.js";
import type { Runtime, Server } from "./server.js";

export interface TfaasServer extends Server {
  /** Of the functions. */
  names: string[];
  /** As their owner. */
  connect: () => Promise<Client>;
}

/** A host, deployed to and started as a user would. Each start reads its functions from the store. */
export const tfaasIn = (mode: "emulated" | "gramine"): Runtime<TfaasServer> => ({
  name: "tfaas",
  async install(functions) {
    const project = new ScratchProject();
    const { deployments, ca } = await deploy(project, functions);
    return {
      async start() {
        const { address, pids, stop } = await project.startHost("--mode", mode);
        return {
          urls: deployments.map(({ id }) => `https://${address}/${id}`),
          names: deployments.map(({ name }) => name),
          ca,
          pids: [pids.host, pids.enclave],
          stop: async () => stop(),
          connect: () => connectTo(project, address),
        };
      },
    };
  },
});

export const tfaas = tfaasIn("emulated");

/** As the project's own provider, unless `key` is another's. */
export function connectTo(project: ScratchProject, address: string, key?: string): Promise<Client> {
  // The SDK finds the owner's key, and its reason to trust this host, through the environment.
  process.env.TFAAS_HOME = project.home;
  delete process.env.TFAAS_KEY;
  return connect({ host: address, key });
}

async function deploy(project: ScratchProject, functions: string[]) {
  const files = functions.map((source, index) => {
    writeFileSync(join(project.folder, `f${index}.js`), `export default ${source};`);
    return `f${index}.js`;
  });
  const host = await project.startHost();
  const output = await project.tfaas("deploy", "--public", "--json", ...files);
  host.stop();
  const deployed = JSON.parse(output) as { functions: Deployment[]; ca: string };
  return { deployments: deployed.functions, ca: readFileSync(deployed.ca, "utf8") };
}
