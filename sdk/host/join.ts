// Carries a handover between a new enclave and a realm's. The two judge each other, so nothing here is trusted.
import { randomBytes } from "node:crypto";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fromBinary } from "@bufbuild/protobuf";
import { BinaryWriter, WireType } from "@bufbuild/protobuf/wire";
import { ClaimsSchema } from "../../generated/tfaas/attestation_pb.js";
import { formatAddress, isLoopback, parseAddress, type Address } from "../channel/address.js";
import { withTimeout } from "../channel/cancellation.js";
import { Connection } from "../channel/connection.js";
import { dial, exporterOf } from "../channel/dial.js";
import { proveKey } from "../channel/handshake.js";
import { TfaasError } from "../errors.js";
import { loadProviderKey } from "../home/key-file.js";
import { ownFolders } from "../home/own-hosts.js";
import { concatBytes } from "../protocol/bytes.js";
import { expectReply } from "../protocol/replies.js";
import { prepareDataFolder } from "./data-folder.js";
import { writeDurably } from "./durable.js";
import { fillFolder, modeOfNewRealm, type RealmOptions } from "./init.js";
import { hasRealm } from "./state.js";
import { hostStatus } from "./status.js";
import { isOnSharedStore } from "./store.js";

const HANDOVER_TIMEOUT_MS = 30_000;
/** Of `cpu_seed` in stored.proto's EmulatedPlatform. */
const CPU_SEED_FIELD = 10;

const joinedMark = (dataDir: string) => join(dataDir, "joined");

/**
 * Gets `peer`'s realm into an empty folder, if that realm has these terms, and leaves no host running. False if the
 * folder has joined before, so that a service may restart with the same command.
 */
export async function joinRealm(peer: Address, options: Omit<RealmOptions, "tlsNames">): Promise<boolean> {
  if (hasRealm(options.dataDir)) {
    // The node that made a cluster is one like any other.
    if (existsSync(joinedMark(options.dataDir)) || isOnSharedStore(options.dataDir)) return false;
    throw new TfaasError("BAD_INPUT", `${options.dataDir} has a realm of its own. Join with an empty data folder.`);
  }
  const mode = modeOfNewRealm(options);
  const dataDir = prepareDataFolder(options.dataDir);
  const made = [joinedMark(dataDir), ...(mode === "sgx" ? [] : shareDevelopmentRoot(peer, dataDir))];
  writeFileSync(joinedMark(dataDir), "");
  const carry = (application: Uint8Array) =>
    withTimeout(HANDOVER_TIMEOUT_MS, undefined, (signal) => askForGrant(peer, application, signal));
  try {
    await fillFolder(
      ["--init", "join"],
      { ...options, mode },
      { failure: `Cannot join ${formatAddress(peer)}`, carry, attests: true },
    );
  } finally {
    if (!hasRealm(dataDir)) for (const path of made) rmSync(path, { force: true });
  }
  return true;
}

/** The rule wants one root of trust, so emulated nodes share a development root. Gives the files that it made. */
function shareDevelopmentRoot(peer: Address, dataDir: string): string[] {
  const name = "emulated-platform.key";
  const path = join(dataDir, name);
  if (existsSync(path)) return [];
  const isPeer = (folder: string) => {
    const status = hostStatus(folder);
    return status !== undefined && status.mode !== "sgx" && parseAddress(status.address).port === peer.port;
  };
  const peerFolder = isLoopback(peer.hostname) ? ownFolders().find(isPeer) : undefined;
  if (peerFolder === undefined) {
    throw new TfaasError(
      "BAD_INPUT",
      `${formatAddress(peer)} is not an emulated host that you started and that runs on this machine. To join another ` +
        `emulated one, copy ${name} from its data folder into ${dataDir}. To join hardware, add --mode sgx.`,
    );
  }
  // A field that comes again replaces the earlier one.
  const ownCpu = new BinaryWriter().tag(CPU_SEED_FIELD, WireType.LengthDelimited).bytes(randomBytes(32)).finish();
  writeDurably(path, concatBytes([readFileSync(join(peerFolder, name)), ownCpu]));
  return [path];
}

async function askForGrant(peer: Address, application: Uint8Array, signal: AbortSignal): Promise<Uint8Array> {
  const socket = await dial(peer, signal);
  try {
    const connection = new Connection(socket, formatAddress(peer));
    const attest = { case: "attest", value: { nonce: crypto.getRandomValues(new Uint8Array(32)) } } as const;
    const { claims } = expectReply(await connection.send({ message: attest, readOnly: true }, signal), "evidence");
    const { realm } = fromBinary(ClaimsSchema, claims);
    await proveKey(connection, await loadProviderKey(), { realm, exporter: exporterOf(socket) }, signal);
    const message = { case: "application", value: application } as const;
    return expectReply(await connection.send({ message, readOnly: true }, signal), "grant");
  } finally {
    socket.destroy();
  }
}
