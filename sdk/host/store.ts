// A data folder remembers its store, passwords and all, in a file that only its owner can read. The host learns of the
// store from there alone, so no list of processes shows it. host/store/location.h has the host's side.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { create, equals, toBinary } from "@bufbuild/protobuf";
import { StoreLocationSchema, type RedisOptions, type StoreLocation } from "../../generated/tfaas/host_pb.js";
import { TfaasError } from "../errors.js";
import { readMessage, removeDurably, writeDurably } from "./durable.js";
import { hasRealm, stateFolder } from "./state.js";
import { hostStatus } from "./status.js";
import { parseStoreUrl } from "./store-url.js";

const FORMAT_VERSION = 1;

export interface StoreOptions {
  /** A URL, or "sqlite". By default the folder's own, or for a new folder SQLite. */
  store?: string | undefined;
}

const locationFile = (dataDir: string) => join(stateFolder(dataDir), "store.location");

const readLocation = (dataDir: string) => readMessage(StoreLocationSchema, locationFile(dataDir));

/** It names no realm yet. */
const locationAt = (redis: RedisOptions | undefined): StoreLocation =>
  create(StoreLocationSchema, { formatVersion: FORMAT_VERSION, ...(redis && { redis }) });

export function locationOf(store: string): StoreLocation {
  return locationAt(parseStoreUrl(store));
}

export function isOnSharedStore(dataDir: string): boolean {
  return existsSync(locationFile(dataDir));
}

export function remembersStore(dataDir: string, store: string): boolean {
  return equals(StoreLocationSchema, locationAt(readLocation(dataDir)?.redis), locationOf(store));
}

/** Empty for SQLite. */
export function realmOnStore(dataDir: string): string {
  return readLocation(dataDir)?.realm ?? "";
}

/** For a folder that has no realm yet. */
export function copyStoreUrl(from: string, to: string): void {
  writeDurably(locationFile(to), toBinary(StoreLocationSchema, locationAt(readLocation(from)?.redis)));
}

/** Has the folder remember `store`, unless `start` then fails. The host checks that it holds the folder's realm. */
export async function withStore<T>(dataDir: string, store: string | undefined, start: () => Promise<T>): Promise<T> {
  if (store === undefined || remembersStore(dataDir, store) || hostStatus(dataDir)) return start();
  const wanted = locationOf(store);
  const hadRealm = hasRealm(dataDir);
  if (hadRealm && isOnSharedStore(dataDir) !== Boolean(wanted.redis)) {
    throw new TfaasError(
      "BAD_INPUT",
      `The realm in ${dataDir} keeps its records in ${wanted.redis ? "SQLite" : "Redis"}. To move them, run ` +
        `"tfaas host backup", and then "tfaas host restore" with --store.`,
    );
  }
  const path = locationFile(dataDir);
  const before = existsSync(path) ? readFileSync(path) : undefined;
  const put = (bytes: Uint8Array | undefined) => (bytes ? writeDurably(path, bytes) : removeDurably(path));
  const { realm = "", epoch = 0 } = (hadRealm && readLocation(dataDir)) || {};
  put(wanted.redis && toBinary(StoreLocationSchema, { ...wanted, realm, epoch }));
  try {
    return await start();
  } catch (error) {
    // A realm that this start has made belongs to the new store.
    if (hadRealm || !hasRealm(dataDir)) put(before);
    throw error;
  }
}
