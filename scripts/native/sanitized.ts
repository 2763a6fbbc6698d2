import { delimiter, join } from "node:path";
import { withLock } from "../lib/file-lock.js";
import { inRepo } from "../lib/paths.js";
import { installToolchain } from "../toolchain/conda.js";
import { buildTargets } from "./cmake.js";
import { clangFlags, gnuTool, setUpToolchain } from "./toolchain.js";

const folder = inRepo("build/sanitized");

export const fuzzProgram = join(folder, "bin/tfaas-fuzz");
export const racesProgram = join(folder, "bin/tfaas-races");

/** The environment in which to run those two. */
export const sanitizerEnv = {
  ...process.env,
  PATH: [join(folder, "bin"), process.env.PATH].join(delimiter),
  // Only protobuf's lists mark their unused room, and its parser, which is not instrumented, leaves those marks stale.
  ASAN_OPTIONS: "allow_addr2line=1:handle_abort=1:quarantine_size_mb=32:detect_container_overflow=0",
  UBSAN_OPTIONS: "allow_addr2line=1:print_stacktrace=1",
  TSAN_OPTIONS: "allow_addr2line=1:halt_on_error=1",
};

/** Builds fuzz/, with the Clang that linting needs anyway: its packages hold libFuzzer and the sanitizers too. */
export async function buildSanitized(): Promise<void> {
  const toolchain = await setUpToolchain();
  const clang = join(await installToolchain("lint"), "bin");
  const flags = clangFlags(toolchain)
    .map((flag) => `"${flag}"`)
    .join(" ");
  const definitions = {
    CMAKE_C_COMPILER: join(clang, "clang-22"),
    CMAKE_CXX_COMPILER: join(clang, "clang++-22"),
    CMAKE_C_FLAGS: flags,
    CMAKE_CXX_FLAGS: flags,
    CMAKE_ADDR2LINE: gnuTool(toolchain, "addr2line"),
    CMAKE_BUILD_RPATH: join(toolchain.prefix, "lib"),
  };
  await withLock(`${folder}.lock`, () =>
    buildTargets(toolchain, { source: inRepo("fuzz"), folder, definitions }, ["tfaas-fuzz", "tfaas-races"]),
  );
}
