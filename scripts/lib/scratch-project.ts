import { spawnSync } from "node:child_process";
import { join } from "node:path";
import manifest from "../../package.json";
import { atExit, temporaryFolder } from "./clean-up.js";
import { inRepo } from "./paths.js";
import { capture } from "./processes.js";

const command = inRepo(manifest.bin.tfaas);

export interface RunningHost {
  address: string;
  pids: { host: number; enclave: number };
  stop: () => void;
}

/** A temporary folder in which to run the built command, apart from the user's own key, host and settings. */
export class ScratchProject {
  readonly folder = temporaryFolder("project");
  readonly home = join(this.folder, "home");
  readonly #options = {
    cwd: this.folder,
    env: {
      ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith("TFAAS_"))),
      TFAAS_HOME: this.home,
    },
  };

  /** Runs `tfaas` and gives its stdout. */
  tfaas(...args: string[]): Promise<string> {
    return capture(process.execPath, [command, ...args], this.#options);
  }

  /** Starts the project's local host. It stops when this process ends, at the latest. */
  async startHost(...flags: string[]): Promise<RunningHost> {
    const stop = atExit(() => {
      const { status, stderr } = spawnSync(process.execPath, [command, "host", "stop"], this.#options);
      if (status !== 0) throw new Error(`the host did not stop\n${stderr.toString()}`);
    });
    return {
      ...(JSON.parse(await this.tfaas("host", "start", "--json", ...flags)) as Omit<RunningHost, "stop">),
      stop,
    };
  }
}
