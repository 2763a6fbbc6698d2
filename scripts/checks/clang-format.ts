import { join } from "node:path";
import { listFiles } from "../lib/files.js";
import { inRepo } from "../lib/paths.js";
import { run } from "../lib/processes.js";
import { cppFolders } from "../native/cmake.js";
import { installToolchain } from "../toolchain/conda.js";

export async function clangFormat(mode: "check" | "write"): Promise<void> {
  const files = cppFolders.flatMap((folder) => listFiles(inRepo(folder))).filter((file) => /\.(cc|h)$/.test(file));
  const flags = mode === "check" ? ["--dry-run", "--Werror"] : ["-i"];
  await run(join(await installToolchain("lint"), "bin/clang-format"), [...flags, ...files]);
}
