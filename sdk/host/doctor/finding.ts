import { accessSync, constants, readFileSync } from "node:fs";
import { join } from "node:path";
import { TfaasError } from "../../errors.js";

export interface Finding {
  /** Only "missing" rules a mode out. */
  status: "ok" | "warning" | "unknown" | "missing";
  found: string;
  fix?: string;
}

export const ok = (found: string): Finding => ({ status: "ok", found });
export const warning = (found: string, fix: string): Finding => ({ status: "warning", found, fix });
export const unknown = (found: string, fix: string): Finding => ({ status: "unknown", found, fix });
export const missing = (found: string, fix: string): Finding => ({ status: "missing", found, fix });

/** For a check that the host itself makes: its error has the cause, and then the next step. */
export function findingOf(error: unknown, status: Finding["status"] = "missing"): Finding {
  if (!(error instanceof TfaasError)) throw error;
  const [found = "", ...fix] = error.message.split(/(?<=\.)\s+(?=[A-Z])/);
  return { status, found: found.replace(/\.$/, ""), fix: fix.join(" ") };
}

/** What is examined, besides PATH. */
export class Machine {
  constructor(
    readonly root = "/",
    readonly nodeVersion = process.versions.node,
  ) {}

  path(absolute: string): string {
    return join(this.root, absolute);
  }

  /** Empty if it cannot be read. */
  read(absolute: string): string {
    try {
      return readFileSync(this.path(absolute), "utf8");
    } catch {
      return "";
    }
  }

  mayUse(absolute: string): boolean {
    try {
      accessSync(this.path(absolute), constants.R_OK | constants.W_OK);
      return true;
    } catch {
      return false;
    }
  }
}
