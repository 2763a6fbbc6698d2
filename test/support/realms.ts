// Councils, further releases, and further nodes.
import { createHash } from "node:crypto";
import { appendFileSync, cpSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { installedRuntime } from "../../sdk/host/state.js";
import { approve, type Step } from "../../sdk/protocol/approvals.js";
import { toHex } from "../../sdk/protocol/bytes.js";
import { makeCouncil } from "../../sdk/protocol/council.js";
import { generateKeyLine, parseKeyLine } from "../../sdk/protocol/provider-key.js";
import { packageRoot } from "../../shared/package-root.js";

/** Two of three. */
export async function makeTestCouncil() {
  const lines = await Promise.all([0, 1, 2].map(generateKeyLine));
  const members = await Promise.all(lines.map((line) => parseKeyLine(line, "A test's key")));
  const council = makeCouncil(
    members.map(({ publicKey }) => toHex(publicKey)),
    2,
  );
  return {
    lines,
    council,
    options: ["--council", council.keys.join(), "--threshold", "2"],
    approve: (step: Step, who = [0, 1]) => Promise.all(who.map((index) => approve(step, members[index]))),
  };
}

export type TestCouncil = Awaited<ReturnType<typeof makeTestCouncil>>;

/** Installs this package in `folder` as another release: its enclave has more bytes, and so another measurement. */
export function installRelease(folder: string, name: string, program = "tfaas-enclave") {
  mkdirSync(folder, { recursive: true });
  const isSmall = (path: string) => path !== join(installedRuntime(), "lib");
  cpSync(join(packageRoot, "dist"), join(folder, "dist"), { recursive: true, filter: isSmall });
  cpSync(join(packageRoot, "package.json"), join(folder, "package.json"));
  for (const path of ["node_modules", "dist/native/lib"]) symlinkSync(join(packageRoot, path), join(folder, path));
  const runtime = join(folder, "dist", "native");
  const enclave = join(runtime, "bin", program);
  appendFileSync(enclave, name);
  const measurement = createHash("sha256").update(readFileSync(enclave)).digest("hex");
  return { runtime, measurement, command: join(folder, "dist", "cli", "main.js") };
}
