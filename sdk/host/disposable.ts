// An emulated host for one process: with its own port and temporary data, and no part in TFAAS_HOME or any lock.
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { reasonOf, TfaasError } from "../errors.js";
import type { Engine } from "./engine.js";
import { launch, type HostProcess } from "./launch.js";
import { requireNativePrograms } from "./programs.js";
import { hostStatus } from "./status.js";

export interface DisposableHost {
  address: string;
  /** Its development root, in PEM. */
  root: string;
  measurement: string;
  ended: HostProcess["ended"];
  /** Resolves once the host, its enclave and its data are gone. */
  stop(): Promise<void>;
}

/** It never keeps this process alive, and ends with it, even by SIGKILL. `args` are for `tfaas-host`. */
export async function startDisposableHost(args: readonly string[], engine: Engine = "v8"): Promise<DisposableHost> {
  requireNativePrograms();
  const dataDir = makeFolder();
  // The host does this itself, unless it fails or is killed.
  const removeData = () => rmSync(dataDir, { recursive: true, force: true, maxRetries: 3 });
  let launched: HostProcess | undefined;
  const stop = async () => {
    launched?.child.ref();
    launched?.child.stdin?.destroy();
    await launched?.ended;
    removeData();
  };
  try {
    launched = await launch(dataDir, ["--listen", "127.0.0.1:0", ...args], {
      mode: "emulated",
      engine,
      isDisposable: true,
    });
    const { address, measurement } = hostStatus(dataDir) ?? {};
    if (!launched || address === undefined || measurement === undefined) {
      throw new TfaasError("UNAVAILABLE", 'The emulated host ended as soon as it had started. Run "tfaas doctor".');
    }
    const root = readFileSync(join(dataDir, "development-root.pem"), "utf8");
    return { address, root, measurement, ended: launched.ended.finally(removeData), stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

function makeFolder(): string {
  try {
    return mkdtempSync(join(tmpdir(), "tfaas-emulator-"));
  } catch (cause) {
    const message = `Cannot make a folder in ${tmpdir()}: ${reasonOf(cause)}. Set TMPDIR to one that you can write to.`;
    throw new TfaasError("UNAVAILABLE", message, { cause });
  }
}
