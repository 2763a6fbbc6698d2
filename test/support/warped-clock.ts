import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { nativeProgram } from "../../sdk/host/programs.js";
import { keptRuntime } from "../../sdk/host/state.js";
import { packageRoot } from "../../shared/package-root.js";

/** Has each later emulated enclave of a data folder run on test/hostile-host/clock_shim.cc. Its measurement stays. */
export function warpClock(dataDir: string) {
  const offsets = join(dataDir, "clock-offsets");
  const shim = join(packageRoot, "build", "native", "bin", "tfaas-clock-shim.so");
  const bin = join(keptRuntime(dataDir), "bin");
  writeFileSync(offsets, Buffer.alloc(24));
  mkdirSync(bin, { recursive: true });
  const script = `#!/bin/sh\nLD_PRELOAD='${shim}' exec '${nativeProgram("tfaas-enclave")}' "$@" 4<>'${offsets}'\n`;
  writeFileSync(join(bin, "tfaas-enclave"), script, { mode: 0o700 });
  return {
    /** In place, as the enclave has the file mapped. */
    set(aheadSeconds: number): void {
      writeFileSync(offsets, new Uint8Array(new BigInt64Array([BigInt(aheadSeconds)]).buffer), { flag: "r+" });
    },
    remove: () => rmSync(keptRuntime(dataDir), { recursive: true }),
  };
}
