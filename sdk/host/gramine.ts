import { existsSync, readFileSync, realpathSync } from "node:fs";
import { delimiter, dirname, join, resolve } from "node:path";
import { TfaasError } from "../errors.js";

/** Gramine is part of the measurement, and the manifest relies on how this release behaves. */
export const GRAMINE_VERSION = "1.9";

const HOW_TO_INSTALL = `Install its makers' package of Gramine ${GRAMINE_VERSION}, as docs/operating.md shows.`;

export type GramineMode = "gramine" | "sgx";

export interface Gramine {
  /** `gramine-direct` or `gramine-sgx`. */
  launcher: string;
  /** The library OS. */
  libos: string;
  /** The folder of Gramine's glibc, whose system calls go straight to the library OS. */
  glibc: string;
}

export function findOnPath(name: string): string | undefined {
  const folders = (process.env["PATH"] ?? "").split(delimiter).filter((folder) => folder !== "");
  return folders.map((folder) => resolve(folder, name)).find((path) => existsSync(path));
}

/** The Gramine on PATH. Throws, with what to install, if it cannot run this mode. */
export function findGramine(mode: GramineMode): Gramine {
  const name = mode === "sgx" ? "gramine-sgx" : "gramine-direct";
  const unavailable = (cause: string) =>
    new TfaasError("UNAVAILABLE", `The mode "${mode}" needs Gramine, but ${cause}. ${HOW_TO_INSTALL}`);
  const found = findOnPath(name);
  if (found === undefined) throw unavailable(`${name} is not on PATH`);

  // The launcher is a script that names its version and its folder. Gramine's tools take far longer to say.
  const launcher = realpathSync(found);
  const script = readFileSync(launcher, "utf8");
  const version = /"Gramine (\S+) /.exec(script)?.[1];
  const palFolder = /^HOST_PAL_PATH=(.+)$/m.exec(script)?.[1];
  if (version !== GRAMINE_VERSION || palFolder === undefined) {
    throw unavailable(`${found} is ${version === undefined ? "of an unknown version" : `version ${version}`}`);
  }
  const libos = join(dirname(palFolder), "libsysdb.so");
  const glibc = join(dirname(palFolder), "runtime", "glibc");
  const missing = [libos, join(glibc, "libc.so.6")].find((path) => !existsSync(path));
  if (missing !== undefined) throw unavailable(`${missing} is missing`);
  return { launcher, libos, glibc };
}
