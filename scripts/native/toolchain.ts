import { delimiter, join } from "node:path";
import { inCache, inRepo } from "../lib/paths.js";
import { installToolchain } from "../toolchain/conda.js";
import { installAdaHeaders, installBrotliHeaders } from "../toolchain/headers.js";
import { installHiredis } from "../toolchain/hiredis.js";
import { installLlhttp } from "../toolchain/llhttp.js";
import { installQuickJs } from "../toolchain/quickjs.js";

const targetTriple = "x86_64-conda-linux-gnu";
export const canBuildNative = process.platform === "linux" && process.arch === "x64";

export interface Toolchain {
  prefix: string;
  llhttp: string;
  /** QuickJS's source, as its makers have it. */
  quickJs: string;
  hiredis: string;
  adaHeaders: string;
  brotliHeaders: string;
  /** The prefix of nlohmann/json, which is headers alone. */
  json: string;
  /** The prefix of Mbed TLS, which only the lean enclave links. */
  mbedtls: string;
  /** The environment in which to run its programs. */
  env: NodeJS.ProcessEnv;
}

// These would let the machine's own compilers, headers or libraries into a locked build. ccache's settings decide
// how the names of source files are spelt in the programs.
const foreignSettings =
  /^(CC|CXX|(C|CXX|CPP|LD)FLAGS|CPATH|C(PLUS)?_INCLUDE_PATH|(LD_)?LIBRARY_PATH|(CONDA|CCACHE)_.*)$/;

export async function setUpToolchain(): Promise<Toolchain> {
  if (!canBuildNative) throw new Error(`the host needs Linux x64, and this is ${process.platform} ${process.arch}.`);
  const prefix = await installToolchain("build");
  const env = {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !foreignSettings.test(name))),
    PATH: [join(prefix, "bin"), process.env.PATH].join(delimiter),
    CCACHE_DIR: inCache("ccache"),
    // With paths relative to the clone, one clone's objects serve all others.
    CCACHE_BASEDIR: inRepo(),
    CCACHE_NOHASHDIR: "1",
    // A fresh clone's files are all new, which would otherwise bypass the cache.
    CCACHE_SLOPPINESS: "include_file_ctime,include_file_mtime",
  };
  const [llhttp, hiredis, quickJs, adaHeaders, brotliHeaders, json, mbedtls] = await Promise.all([
    installLlhttp(),
    installHiredis(),
    installQuickJs(),
    installAdaHeaders(),
    installBrotliHeaders(),
    installToolchain("json"),
    installToolchain("mbedtls"),
  ]);
  return { prefix, llhttp, hiredis, quickJs, adaHeaders, brotliHeaders, json, mbedtls, env };
}

/** The path of a GCC or binutils program, such as `g++` or `strip`. */
export function gnuTool({ prefix }: Toolchain, name: string): string {
  return join(prefix, "bin", `${targetTriple}-${name}`);
}

/** These make Clang use the same standard library and glibc as the build's GCC. */
export function clangFlags({ prefix }: Toolchain): string[] {
  return [
    `--target=${targetTriple}`,
    `--gcc-toolchain=${prefix}`,
    `--sysroot=${prefix}/${targetTriple}/sysroot`,
    `-isystem${prefix}/include`,
  ];
}
