// Orders a host to move to a new state, and waits for the outcome. host/move.h has the host's side.
import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, realpathSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { create, toBinary } from "@bufbuild/protobuf";
import { ApprovalSchema, type Approval } from "../../generated/tfaas/attestation_pb.js";
import { MoveOrderSchema } from "../../generated/tfaas/host_pb.js";
import { TfaasError } from "../errors.js";
import { readIfPresent } from "../home/files.js";
import { loadProviderKey } from "../home/key-file.js";
import { writeDurably } from "./durable.js";
import { placeState } from "./mode.js";
import { signalHost } from "./processes.js";
import { startHost, trustOwnHost } from "./start.js";
import { hasRealm, installedRuntime, keepRuntime, keptRuntime, stateFolder } from "./state.js";
import { hostStatus, type HostStatus } from "./status.js";
import { stopHost } from "./stop.js";
import { locationOf, type StoreOptions } from "./store.js";

const FORMAT_VERSION = 1;
// A host that knows no other store must refuse such an order.
const FORMAT_VERSION_WITH_STORE = 2;
const ANSWER_TIMEOUT_MS = 20_000;
const POLL_MS = 10;

interface Move extends StoreOptions {
  /** How the message of a failure begins. */
  failure: string;
  /** To keep with the new state. */
  runtime: string | undefined;
  approvals?: Uint8Array[];
  backup?: string;
  memoryMb?: number | undefined;
  pccs?: string | undefined;
}

export interface UpgradeOptions {
  dataDir: string;
  approvals: readonly Approval[];
  /** A new budget. Under Gramine it picks the enclave's size, and so its measurement. */
  memoryMb?: number | undefined;
  /** Where a host that is started for the upgrade fetches collateral. */
  pccs?: string | undefined;
  /** A release's `dist/native`. By default this package's. */
  runtime?: string;
}

/** Moves the realm and its data to another runtime and a new epoch. The enclaves judge the approvals. */
export function upgradeHost(options: UpgradeOptions): Promise<HostStatus> {
  const { dataDir, memoryMb, pccs, runtime = installedRuntime() } = options;
  const approvals = options.approvals.map((approval) => toBinary(ApprovalSchema, approval));
  return moveHost(dataDir, { failure: "Nothing was upgraded", runtime, approvals, memoryMb, pccs });
}

/** Replaces the records with a backup, once the enclave has checked all of that. `backup` is an absolute path. */
export function restoreHost(dataDir: string, backup: string, { store }: StoreOptions = {}): Promise<HostStatus> {
  const kept = keptRuntime(stateFolder(dataDir));
  const runtime = existsSync(kept) ? kept : undefined;
  return moveHost(dataDir, { failure: "Nothing was restored", runtime, backup, store });
}

/** A stopped host is started for the move alone, on loopback. */
async function moveHost(folder: string, move: Move): Promise<HostStatus> {
  if (!hasRealm(folder)) {
    const nextStep = `Name its data folder with --data-dir, or join it first with "tfaas host start --join".`;
    throw new TfaasError("BAD_INPUT", `${folder} holds no realm. ${nextStep}`);
  }
  const dataDir = realpathSync(folder);
  const args = ["--admit", (await loadProviderKey()).provider, ...(move.backup ? ["--ignore-store", "yes"] : [])];
  const { status, launched } = await startHost({ dataDir, args, pccs: move.pccs, isTemporary: true });
  const target = join(dataDir, `state-${randomBytes(16).toString("hex")}`);
  try {
    await writeOrder(dataDir, target, move).catch((error: unknown) => {
      rmSync(target, { recursive: true, force: true });
      throw error;
    });
    signalHost(status.pids.host, "SIGUSR2");
    const moved = await outcomeOf(dataDir, target, status, move);
    trustOwnHost(dataDir, moved);
    return moved;
  } finally {
    if (launched) await stopHost(dataDir);
  }
}

async function writeOrder(dataDir: string, target: string, move: Move): Promise<void> {
  const { runtime, approvals = [], backup = "", memoryMb } = move;
  mkdirSync(target, { mode: 0o700 });
  if (runtime !== undefined) keepRuntime(target, runtime);
  const gramineDir = (await placeState(dataDir, target, memoryMb)) ?? "";
  const order = {
    formatVersion: FORMAT_VERSION,
    ...{ approvals, backup, gramineDir, memoryMb: memoryMb ?? 0 },
    ...(move.store !== undefined && { formatVersion: FORMAT_VERSION_WITH_STORE, store: locationOf(move.store) }),
  };
  writeDurably(join(target, "order"), toBinary(MoveOrderSchema, create(MoveOrderSchema, order)));
}

/** A move takes as long as its store needs: the host gives up on an enclave that makes no progress. */
async function outcomeOf(dataDir: string, target: string, before: HostStatus, move: Move): Promise<HostStatus> {
  const log = `Its log is ${join(dataDir, "host.log")}, unless it runs in the foreground.`;
  for (let deadline = Date.now() + ANSWER_TIMEOUT_MS; ; await sleep(POLL_MS)) {
    const status = hostStatus(dataDir);
    if (status?.state === basename(target)) return status;
    const isHostGone = status?.pids.host !== before.pids.host;
    if (stateFolder(dataDir) === target) {
      if (!isHostGone && Date.now() < deadline) continue;
      throw new TfaasError("UNAVAILABLE", `The move is done, but the host has not said so. Start it again. ${log}`);
    }
    const refusal = readIfPresent(join(target, "failure"));
    if (refusal !== undefined) {
      rmSync(target, { recursive: true, force: true, maxRetries: 3 });
      throw new TfaasError("UNAVAILABLE", `${move.failure}: ${refusal}`);
    }
    if (isHostGone && existsSync(join(target, "realm.sealed")) && existsSync(join(target, "store.location"))) {
      const message = `The host ended as the move was finishing. Its next start completes the move, or undoes it. ${log}`;
      throw new TfaasError("UNAVAILABLE", message);
    }
    if (isHostGone || !existsSync(target)) {
      throw new TfaasError("UNAVAILABLE", `${move.failure}: the host ${isHostGone ? "ended" : "gave up"}. ${log}`);
    }
    if (!existsSync(join(target, "order"))) deadline = Date.now() + ANSWER_TIMEOUT_MS;
    if (Date.now() > deadline) {
      rmSync(join(target, "order"), { force: true });
      throw new TfaasError("UNAVAILABLE", `${move.failure}: the host did not answer. ${log}`);
    }
  }
}
