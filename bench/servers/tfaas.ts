import { ScratchProject } from "../../scripts/lib/scratch-project.js";
import { connect, type Client, type Deployment } from "../../sdk/index.js";
import { bundleFile, bundleText, variantOf } from "./bundles.js";
import type { Runtime, Server, Source } from "./server.js";

const copiesPerDeploy = 100;

export interface TfaasServer extends Server {
  /** Of the functions. */
  names: string[];
  enclavePid: number;
  /** As their owner. */
  connect: () => Promise<Client>;
  /** Runs `tfaas` as their owner, and gives its stdout. */
  command: (...args: string[]) => Promise<string>;
}

/** A host, deployed to and started as a user would. Each start reads its functions from the store. */
export const tfaasIn = (mode: "emulated" | "gramine"): Runtime<TfaasServer> => ({
  name: "tfaas",
  loadsAtStart: false,
  async install(source, count = 1) {
    const project = new ScratchProject();
    const { deployments, ca } = await deploy(project, source, count);
    return {
      async start() {
        const { address, pids, stop } = await project.startHost("--mode", mode);
        return {
          urls: deployments.map(({ id }) => `https://${address}/${id}`),
          names: deployments.map(({ name }) => name),
          ca,
          pids: [pids.host, pids.enclave],
          enclavePid: pids.enclave,
          stop: async () => stop(),
          connect: () => connectTo(project, address),
          command: (...args) => project.tfaas(...args),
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

async function deploy(project: ScratchProject, source: Source, count: number) {
  const built = await (typeof source === "string"
    ? bundleText(project.folder, "f", `export default ${source};`, { public: true })
    : bundleFile(source.file, { public: true }));
  const copies = Array.from({ length: count }, (_, index) => variantOf(built, `f${index}`, index));
  const host = await project.startHost();
  const client = await connectTo(project, host.address);
  const deployments: Deployment[] = [];
  while (copies.length > 0) deployments.push(...(await client.deploy(copies.splice(0, copiesPerDeploy))));
  await client.close();
  host.stop();
  return { deployments, ca: client.attestation.caCertificate };
}
