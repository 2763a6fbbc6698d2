import { Option, type Command } from "commander";
import type { RealmTerms } from "../sdk/host/terms.js";
import { makeCouncil } from "../sdk/protocol/council.js";
import { parseFunctionId, parseProviderId } from "../sdk/protocol/names.js";
import { checkUsage, collectList, UsageError, wholeNumber } from "./usage.js";

export interface TermsOptions {
  /** False after --no-council. */
  council?: string[] | false;
  threshold?: number;
  tenant?: string;
}

/** Adds the options that give a realm's council and tenants. Each line of help starts with `prefix`. */
export function addTermsOptions(command: Command, prefix = ""): Command {
  const council = new Option("--council <key,...>", `${prefix}the public keys that may approve a new runtime`);
  const threshold = new Option("--threshold <count>", `${prefix}how many of them must`);
  const tenant = new Option(
    "--tenant <provider or id>",
    `${prefix}the one provider, or function, that the realm is for`,
  );
  return command
    .addOption(council.argParser(collectKeys))
    .addOption(threshold.argParser(wholeNumber("--threshold", 1)))
    .addOption(tenant.argParser(parseTenant));
}

export function termsOf({ council, threshold, tenant }: TermsOptions): RealmTerms {
  if (!council && threshold === undefined) return { tenant };
  if (!council || threshold === undefined) {
    throw new UsageError("--council and --threshold go together, and not with --no-council. Give both, or neither.");
  }
  return { council: checkUsage(() => makeCouncil(council, threshold)), tenant };
}

function collectKeys(text: string, earlier: string[] | false | undefined): string[] {
  if (earlier === false) throw new UsageError("--council and --no-council contradict each other. Give one of them.");
  return collectList(text, earlier);
}

function parseTenant(text: string): string {
  return checkUsage(() => (text.includes("/") ? parseFunctionId(text, "").text : parseProviderId(text)));
}
