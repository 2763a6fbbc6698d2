import { join } from "node:path";
import { capture } from "../../scripts/lib/processes.js";
import { buildTargets, nativeBuildFolder, nativeProject } from "../../scripts/native/cmake.js";
import { setUpToolchain, type Toolchain } from "../../scripts/native/toolchain.js";

const programs = ["tfaas-load", "tfaas-meter-bench"] as const;
let built: Promise<Toolchain> | undefined;

/** Builds the programs of bench/native/, once. */
export function buildNativeBench(): Promise<Toolchain> {
  return (built ??= setUpToolchain().then(async (toolchain) => {
    await buildTargets(toolchain, nativeProject(toolchain), [...programs]);
    return toolchain;
  }));
}

/** Gives its stdout. */
export async function runNative(program: (typeof programs)[number], args: string[] = []): Promise<string> {
  return capture(join(nativeBuildFolder, "bin", program), args, { env: (await buildNativeBench()).env });
}
