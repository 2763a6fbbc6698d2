// Usage reports as a host keeps them: "<provider>/<sequence>.report".
import { readdirSync, readFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import type { PastTrust } from "../attestation/past-evidence.js";
import { reasonOf, TfaasError } from "../errors.js";
import { checkChain, type UsageChain } from "./chain.js";

const PROVIDER = /^[0-9a-f]{32}$/;
const REPORT = /^\d+\.report$/;

/** `folder` is one provider's, or holds those of several. */
export async function checkUsageFolder(folder: string, trust: PastTrust): Promise<UsageChain[]> {
  const folders = PROVIDER.test(basename(resolve(folder)))
    ? [resolve(folder)]
    : read(folder, readdirSync as (path: string) => string[])
        .filter((name) => PROVIDER.test(name))
        .map((name) => join(folder, name));
  const chains: UsageChain[] = [];
  for (const path of folders) {
    const names = read(path, readdirSync as (path: string) => string[]).filter((name) => REPORT.test(name));
    names.sort((a, b) => parseInt(a) - parseInt(b));
    const files = names.map((name) => read(join(path, name), (file) => readFileSync(file)));
    chains.push(await checkChain(basename(path), files, trust));
  }
  return chains;
}

function read<T>(path: string, reader: (path: string) => T): T {
  try {
    return reader(path);
  } catch (cause) {
    const nextStep = "Name a host's \"usage\" folder, or one provider's within it.";
    throw new TfaasError("BAD_INPUT", `Cannot read ${path}: ${reasonOf(cause)}. ${nextStep}`, { cause });
  }
}
