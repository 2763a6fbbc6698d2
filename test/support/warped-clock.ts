import { renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { keptRuntime } from "../../sdk/host/state.js";
import { packageRoot } from "../../shared/package-root.js";

/** Has each later emulated enclave of a folder that keeps its runtime run on test/hostile-host/clock_shim.cc. Its measurement stays. */
export function warpClock(dataDir: string) {
  const offsets = join(dataDir, "clock-offsets");
  const shim = join(packageRoot, "build", "native", "bin", "tfaas-clock-shim.so");
  const program = join(keptRuntime(dataDir), "bin", "tfaas-enclave");
  writeFileSync(offsets, Buffer.alloc(24));
  renameSync(program, `${program}.real`);
  const script = `#!/bin/sh\nLD_PRELOAD='${shim}' exec '${program}.real' "$@" 4<>'${offsets}'\n`;
  writeFileSync(program, script, { mode: 0o700 });
  return {
    /** In place, as the enclave has the file mapped. */
    set(aheadSeconds: number): void {
      writeFileSync(offsets, new Uint8Array(new BigInt64Array([BigInt(aheadSeconds)]).buffer), { flag: "r+" });
    },
  };
}
