// The emulated hosts that this user started: the only ones trusted without an insecure option.
//
// Each data folder has an entry, which is marked before its host is launched and gets a record once the host
// is ready. So any of several racing commands can write the record, even if the launcher was killed.
import { createHash } from "node:crypto";
import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { OwnHost } from "../attestation/policy.js";
import { homePath, readVersioned, replaceFile } from "./files.js";

const FORMAT_VERSION = 1;

interface HostRecord extends OwnHost {
  /** Tells one run of a host from the next. */
  run: string;
}

export function ownHosts(): OwnHost[] {
  return entries().flatMap((entry) => readRecord(entry) ?? []);
}

/** The data folders in which this user has started a host. */
export function ownFolders(): string[] {
  return entries().flatMap((entry) => folderOf(entry) ?? []);
}

/** Notes that this user is about to start a host in `dataDir`, and forgets folders that are gone. */
export function claimFolder(dataDir: string): void {
  for (const entry of entries()) {
    const claimed = folderOf(entry);
    if (claimed !== undefined && !existsSync(claimed)) rmSync(entry, { recursive: true, force: true });
  }
  replaceFile(join(entryOf(dataDir), "folder.json"), JSON.stringify({ version: FORMAT_VERSION, dataDir }));
}

/** Trusts this run of the host in `dataDir`, if this user claimed the folder. `identify` is asked once a run. */
export function recordRun(dataDir: string, run: string, identify: () => OwnHost): void {
  const entry = entryOf(dataDir);
  if (!existsSync(entry) || readRecord(entry)?.run === run) return;
  replaceFile(join(entry, "host.json"), JSON.stringify({ version: FORMAT_VERSION, run, ...identify() }));
}

function folderOf(entry: string): string | undefined {
  const dataDir = readVersioned(join(entry, "folder.json"), FORMAT_VERSION)?.["dataDir"];
  return typeof dataDir === "string" ? dataDir : undefined;
}

function readRecord(entry: string): HostRecord | undefined {
  const { root, measurement, run } = readVersioned(join(entry, "host.json"), FORMAT_VERSION) ?? {};
  const isWhole = typeof root === "string" && typeof measurement === "string" && typeof run === "string";
  return isWhole ? { root, measurement, run } : undefined;
}

function entryOf(dataDir: string): string {
  return homePath("hosts", createHash("sha256").update(dataDir).digest("hex").slice(0, 32));
}

function entries(): string[] {
  const folder = homePath("hosts");
  if (!existsSync(folder)) return [];
  return readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isDirectory())
    .map((entry) => join(folder, entry.name));
}
