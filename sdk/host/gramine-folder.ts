// The folder that Gramine starts in: the manifest, its signature, and links to the files that it names.
import { execFile } from "node:child_process";
import { createHash, generateKeyPairSync } from "node:crypto";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync } from "node:fs";
import { symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { reasonOf, TfaasError } from "../errors.js";
import type { EnclaveSize } from "./enclave-sizes.js";
import { renderManifest, type Links, type Target } from "./gramine-manifest.js";
import { findGramine } from "./gramine.js";
import { installedRuntime, keptManifest } from "./state.js";

/** As host/enclave_command.cc names it to Gramine. */
const APPLICATION = "tfaas";
/** Of ENCLAVEHASH in a SIGSTRUCT. */
const MRENCLAVE_OFFSET = 960;

/** Gives a folder under `parent` from which `target` can start. It is never changed, so hosts may race or overlap. */
export async function prepareGramineFolder(
  parent: string,
  target: Target,
  native = installedRuntime(),
): Promise<string> {
  const { launcher, libos, glibc } = findGramine(target.mode);
  const links: Links = { native, glibc, libos };
  const render = () => renderManifest(target, links);
  const manifest = target.mode === "sgx" ? keptManifest(native, target.size.memoryMb, render) : render();
  const digest = createHash("sha256").update(JSON.stringify([manifest, links]));
  const folder = join(parent, digest.digest("hex").slice(0, 16));
  if (existsSync(folder)) return folder;

  mkdirSync(parent, { recursive: true, mode: 0o700 });
  const draft = mkdtempSync(join(parent, "draft-"));
  try {
    for (const [name, path] of Object.entries({ ...links })) symlinkSync(path, join(draft, name));
    writeFileSync(join(draft, `${APPLICATION}.manifest`), manifest);
    if (target.mode === "sgx") await sign(draft, join(dirname(launcher), "gramine-sgx-sign"));
    renameSync(draft, folder);
  } catch (error) {
    if (!existsSync(folder)) throw error;
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
  return folder;
}

/** The MRENCLAVE, in hex, that these programs have under the Gramine on PATH. It needs no hardware. */
export async function measureEnclave(size: EnclaveSize, native = installedRuntime()): Promise<string> {
  const parent = mkdtempSync(join(tmpdir(), "tfaas-measure-"));
  try {
    const folder = await prepareGramineFolder(parent, { mode: "sgx", size }, native);
    const signature = readFileSync(join(folder, `${APPLICATION}.sig`));
    return signature.subarray(MRENCLAVE_OFFSET, MRENCLAVE_OFFSET + 32).toString("hex");
  } finally {
    rmSync(parent, { recursive: true, force: true });
  }
}

/** SGX wants a signature, but neither a client nor the sealing key depends on the signer. So the key is thrown away. */
async function sign(folder: string, tool: string): Promise<void> {
  const key = join(folder, "signer.pem");
  const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 3072, publicExponent: 3 });
  writeFileSync(key, privateKey.export({ type: "pkcs8", format: "pem" }), { mode: 0o600 });
  const args = ["--manifest", `${APPLICATION}.manifest`, "--output", `${APPLICATION}.manifest.sgx`];
  try {
    await promisify(execFile)(tool, [...args, "--key", key, "--quiet"], { cwd: folder });
  } catch (cause) {
    const message = `Gramine could not sign the enclave: ${reasonOf(cause).trim()}\nInstall Gramine again.`;
    throw new TfaasError("UNAVAILABLE", message, { cause });
  }
  rmSync(key);
}
