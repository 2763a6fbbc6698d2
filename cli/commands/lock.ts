import type { Command } from "commander";
import { describeCouncil } from "../../sdk/attestation/continuity.js";
import { formatAddress } from "../../sdk/channel/address.js";
import { TfaasError } from "../../sdk/errors.js";
import type { Client } from "../../sdk/index.js";
import { pinFunctions, pinRealm } from "../../sdk/lock/changes.js";
import { lockPathToWrite, updateLock } from "../../sdk/lock/file.js";
import type { FunctionPins } from "../../sdk/lock/format.js";
import { resolveFunction } from "../../sdk/lock/function-pins.js";
import { parseProviderId, parseRealmId } from "../../sdk/protocol/names.js";
import { addBundleArguments, bundleAll, type BundleOptions } from "../bundles.js";
import { attestTarget, connectedCommand, targetOf, type ConnectionOptions } from "../connection.js";
import { note, printResult, table, warn } from "../output.js";
import { checkUsage, examples, UsageError } from "../usage.js";

interface LockOptions extends BundleOptions, ConnectionOptions {
  provider?: string;
  acceptRealm?: string;
  acceptRollback?: boolean;
}

export function addLock(program: Command): void {
  addBundleArguments(connectedCommand(program, "lock"), "[file...]")
    .description("attest a host, and pin it and these files' hashes in tfaas.lock; deploys nothing")
    .option("--provider <id>", "whose functions the files are (default: yours, or as the lock has them)", (id) =>
      checkUsage(() => parseProviderId(id)),
    )
    .option("--accept-realm <id>", "pin this realm as it is now, in place of what was pinned", (id) =>
      checkUsage(() => parseRealmId(id)),
    )
    .option("--accept-rollback", "forget what you have seen of the realm's history, and accept its store as it is")
    .addHelpText("after", examples("tfaas lock --host prod.example", "tfaas lock score.ts --host prod.example"))
    .action(lock);
}

async function lock(files: string[], options: LockOptions, command: Command): Promise<void> {
  const { acceptRealm, acceptRollback } = options;
  const target = targetOf(options);
  if ("dataDir" in target && (!acceptRollback || files.length > 0 || acceptRealm !== undefined)) {
    throw new UsageError("A lock pins remote hosts, and never the local one. Name one with --host or TFAAS_HOST.");
  }
  const bundles = await bundleAll(files, options);
  const anew = acceptRealm === undefined ? target : { ...target, pinned: undefined };
  const { client } = await attestTarget(anew, options, { realm: acceptRealm, acceptsRollback: acceptRollback });
  try {
    if (acceptRollback) await acceptOwnState(client);
  } finally {
    await client.close();
  }
  const { attestation } = client;
  const { mode, realm, council, tenants, epoch, measurement } = attestation;
  if (acceptRollback) note(`Forgot what you had seen of realm ${realm}.`);
  if ("dataDir" in target) return printResult(command, { realm, changed: false }, "Accepted the local host's store.");

  const host = formatAddress(target.address);
  const path = lockPathToWrite();
  let functions: FunctionPins = {};
  const changed = await updateLock(path, (lock) => {
    functions = lock.hosts[host]?.functions ?? {};
    for (const { name, hash } of bundles) {
      const id = options.provider
        ? `${options.provider}/${name}`
        : resolveFunction(name, client.provider, functions).text;
      functions = { ...functions, [id]: [...new Set([...(functions[id] ?? []), hash])].sort() };
    }
    const base = acceptRealm === undefined ? lock : pinRealm(lock, host, attestation);
    // The runtime's pin follows the council's approvals, which attesting has checked.
    return pinRealm(pinFunctions(base, host, attestation, functions), host, attestation);
  });

  const listed = Object.entries(functions).map(([id, hashes]) => ({ id, hashes }));
  const text = table([
    ["host", `${host} (${mode})`],
    ["realm", realm],
    ["council", describeCouncil(council)],
    ["tenants", tenants],
    ["measurement", `${measurement} (epoch ${epoch})`],
    ...listed.flatMap(({ id, hashes }) => [["function", id], ...hashes.map((hash) => ["", hash])]),
  ]);
  printResult(
    command,
    { lock: path, changed, host, mode, realm, council, tenants, epoch, measurement, functions: listed },
    `${text}\n${changed ? `Pinned in ${path}` : `${path} has these pins already`}`,
  );
}

/** A running enclave has seen the lost writes too, and goes on without them only at their owner's word. */
async function acceptOwnState(client: Client): Promise<void> {
  try {
    await client.acceptStateRollback();
  } catch (error) {
    if (!(error instanceof TfaasError)) throw error;
    // A caller without a full key has no state to speak for.
    if (error.code !== "UNAUTHORIZED") warn(`Not all of your functions' state can go on. ${error.message}`);
  }
}
