// All that Gramine lets into the enclave. Every byte of this text is measured.
//
// Its paths are relative to a folder of links (gramine-folder.ts), so the measurement does not depend on where tfaas,
// Gramine or the data are.
import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { EnclaveSize } from "./enclave-sizes.js";

/** With EDMM these are addresses, and not memory. Gramine refuses more, as it keeps a debugger's page at 1 TiB. */
const ADDRESS_GIB = 1024;
/** Its IPC, timer and pipe threads, and one to spare. */
const GRAMINE_THREADS = 4;

export const GLIBC_FILES = [
  "ld-linux-x86-64.so.2",
  "libc.so.6",
  "libdl.so.2",
  "libm.so.6",
  "libpthread.so.0",
  "libresolv.so.2",
  "librt.so.1",
  "libutil.so.1",
];

/** Where the folder's links lead, by their names. */
export interface Links {
  /** This package's `dist/native`. */
  native: string;
  glibc: string;
  libos: string;
}

/** Hardware gets no folder of the host's: only an emulated CPU keeps files. */
export type Target = { mode: "sgx"; size: EnclaveSize } | { mode: "gramine"; size: EnclaveSize; dataDir: string };

export function renderManifest(target: Target, links: Links): string {
  const { memoryMb, threads } = target.size;
  const argv = ["tfaas-enclave", target.mode, memoryMb, threads - GRAMINE_THREADS, ADDRESS_GIB].map(String);
  const trustedFiles = [
    trust(links, "native", "bin/tfaas-enclave"),
    ...readdirSync(join(links.native, "lib"))
      .sort()
      .map((name) => trust(links, "native", `lib/${name}`)),
    ...GLIBC_FILES.map((name) => trust(links, "glibc", name)),
  ];
  const mounts = [
    `{ path = "/tfaas", uri = "file:native" }`,
    `{ path = "/lib64", uri = "file:glibc" }`,
    // The host's descriptor for the rings, as in boundary/layout.h.
    `{ path = "/rings", uri = "dev:/proc/self/fd/3", type = "untrusted_shm" }`,
    ...(target.mode === "sgx" ? [] : [`{ path = "/data", uri = ${quote(`file:${target.dataDir}`)} }`]),
  ];
  return `loader.entrypoint = { uri = "file:libos", sha256 = "${hashOf(links.libos)}" }
loader.argv = [${argv.map(quote).join(", ")}]
loader.env.LD_LIBRARY_PATH = "/lib64"
loader.log_level = "error"
libos.entrypoint = "/tfaas/bin/tfaas-enclave"

fs.root = { type = "tmpfs", uri = "" }
fs.mounts = ${list(mounts)}

# V8 takes up to 1 MiB of each stack.
sys.stack.size = "2M"
# malloc gives memory back only from here.
sys.brk.max_size = "${2 * memoryMb}M"
sys.disallow_subprocesses = true

sgx.debug = false
sgx.edmm_enable = true
# Pages are added on their first fault, whose address must come from the CPU.
sgx.use_exinfo = true
sgx.enclave_size = "${ADDRESS_GIB}G"
sgx.max_threads = ${threads}
sgx.remote_attestation = "${target.mode === "sgx" ? "dcap" : "none"}"
sgx.file_check_policy = "strict"
sgx.trusted_files = ${list(trustedFiles)}
${target.mode === "sgx" ? "" : `sgx.allowed_files = [${quote(`file:${target.dataDir}/`)}]\n`}`;
}

function trust(links: Links, link: keyof Links, path: string): string {
  return `{ uri = ${quote(`file:${link}/${path}`)}, sha256 = "${hashOf(join(links[link], path))}" }`;
}

const hashOf = (path: string) => createHash("sha256").update(readFileSync(path)).digest("hex");
const list = (items: string[]) => `[\n${items.map((item) => `  ${item},\n`).join("")}]`;
// TOML's strings are JSON's, but that DEL too must be escaped.
const quote = (text: string) => JSON.stringify(text).replaceAll("\x7f", "\\u007f");
