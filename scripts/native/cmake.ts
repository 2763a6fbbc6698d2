import { existsSync, readFileSync, writeFileSync, rmSync } from "node:fs";
import { availableParallelism, totalmem } from "node:os";
import { join, relative } from "node:path";
import { inRepo } from "../lib/paths.js";
import { capture, progress, run } from "../lib/processes.js";
import { gnuTool, type Toolchain } from "./toolchain.js";

export const cppFolders = [
  "boundary",
  "host",
  "enclave",
  "loader",
  "fuzz",
  "bench/native",
  "test/hostile-host",
  "test/hostile-loader",
  "test/dcap-driver",
  "test/store-driver",
];
export const nativeBuildFolder = inRepo("build/native");

export interface Project {
  source: string;
  folder: string;
  /** CMake's variables, besides those that every project gets. */
  definitions: Record<string, string>;
}

// A compiler that reads V8's or protobuf's headers takes up to this much.
const bytesPerJob = 2 ** 30;

/** Builds CMake targets into the project's bin/. */
export async function buildTargets(toolchain: Toolchain, project: Project, targets: string[]): Promise<void> {
  await configure(toolchain, project);
  progress(`building ${targets.join(", ")}`);
  const jobs = Math.max(1, Math.min(availableParallelism(), Math.floor(totalmem() / bytesPerJob)));
  await run("ninja", ["-C", project.folder, `-j${jobs}`, ...targets], { env: toolchain.env });
}

async function configure(toolchain: Toolchain, { source, folder, definitions }: Project): Promise<void> {
  const variables = Object.entries({
    CMAKE_PREFIX_PATH: toolchain.prefix,
    CMAKE_C_COMPILER_LAUNCHER: "ccache",
    CMAKE_CXX_COMPILER_LAUNCHER: "ccache",
    CMAKE_CXX_SCAN_FOR_MODULES: "OFF",
    CMAKE_EXPORT_COMPILE_COMMANDS: "ON",
    TFAAS_LLHTTP_DIR: toolchain.llhttp,
    TFAAS_JSON_DIR: join(toolchain.json, "include"),
    ...definitions,
  });
  const args = ["-S", source, "-B", folder, "-G", "Ninja", ...variables.map(([name, value]) => `-D${name}=${value}`)];
  // Ninja reruns CMake when its files change. Other arguments, as for a new toolchain, need a clean start.
  const record = join(folder, "configured-with.json");
  if (existsSync(record) && readFileSync(record, "utf8") === JSON.stringify(args)) return;
  progress(`configuring ${relative(inRepo(), folder)}`);
  rmSync(folder, { recursive: true, force: true });
  await capture("cmake", args, { env: toolchain.env });
  writeFileSync(record, JSON.stringify(args));
}

/** The host, the enclave and their tests. */
export function nativeProject(toolchain: Toolchain): Project {
  // __FILE__ would otherwise put this machine's paths into the programs.
  const flags = Object.entries({ ".": inRepo(), toolchain: toolchain.prefix, llhttp: toolchain.llhttp })
    .map(([alias, path]) => `"-ffile-prefix-map=${path}=${alias}"`)
    .join(" ");
  const definitions = {
    CMAKE_BUILD_TYPE: "Release",
    CMAKE_C_COMPILER: gnuTool(toolchain, "gcc"),
    CMAKE_CXX_COMPILER: gnuTool(toolchain, "g++"),
    CMAKE_C_FLAGS: flags,
    CMAKE_CXX_FLAGS: flags,
    TFAAS_HIREDIS_DIR: toolchain.hiredis,
    TFAAS_ADA_DIR: toolchain.adaHeaders,
    TFAAS_BROTLI_DIR: toolchain.brotliHeaders,
    TFAAS_MBEDTLS_DIR: toolchain.mbedtls,
    // Relative to where the compiler runs, as ccache does not rewrite the path in --embed-dir.
    "TFAAS_API_DIR:STRING": relative(nativeBuildFolder, inRepo("build/api")),
  };
  return { source: inRepo(), folder: nativeBuildFolder, definitions };
}
