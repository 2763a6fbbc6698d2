// The lock's part in a deploy or a rollback on a remote host.
import { formatAddress } from "../sdk/channel/address.js";
import { reasonOf, TfaasError } from "../sdk/errors.js";
import type { Client, Deployment } from "../sdk/index.js";
import { pinFunctions } from "../sdk/lock/changes.js";
import { checkWritable, LOCK_NAME, lockPathToWrite, updateLock } from "../sdk/lock/file.js";
import type { Pinned, Target } from "../sdk/target.js";
import type { Built } from "./bundles.js";
import { confirmLoss } from "./confirm.js";
import { note } from "./output.js";

export interface LockingOptions {
  locked?: boolean;
  yes?: boolean;
}

/** A host of the user's own needs no lock, unless one already pins it. */
export function usesLock(target: Target, isOwnHost: boolean): boolean {
  return "address" in target && (!isOwnHost || target.pinned !== undefined);
}

/** Throws if the deploy should not go ahead. */
export async function checkAgainstLock(
  client: Client,
  pinned: Pinned | undefined,
  bundles: readonly Pick<Built, "name" | "hash">[],
  { locked, yes }: LockingOptions,
): Promise<void> {
  const planned = bundles.map(({ name, hash }) => {
    const id = `${client.provider}/${name}`;
    return { id, hash, pins: pinned?.functions[id] };
  });
  const unpinned = planned.filter(({ hash, pins }) => !pins?.includes(hash));
  if (unpinned.length === 0) return;
  if (locked) {
    const lines = unpinned.map(
      ({ id, hash, pins }) => `\n  ${id}\n    pinned  ${pins?.join(" or ") ?? "nothing"}\n    built   ${hash}`,
    );
    const problem = pinned ? `${pinned.source} does not pin this code` : `no ${LOCK_NAME} pins ${client.host}`;
    const nextStep = `To accept it, run "tfaas lock" with the same files and options, and commit the lock.`;
    throw new TfaasError("BAD_INPUT", `Nothing was deployed: ${problem}.${lines.join("")}\n${nextStep}`);
  }
  checkWritable(lockPathToWrite());

  const unlisted = unpinned.filter(({ pins }) => pins === undefined);
  if (yes || unlisted.length === 0) return;
  const isReplaced = (deployed: Deployment) =>
    unlisted.some(({ id, hash }) => id === deployed.id && hash !== deployed.hash);
  const names = (await client.list()).filter(isReplaced).map(({ name }) => `"${name}"`);
  if (names.length === 0) return;
  await confirmLoss(`This replaces ${names.join(" and ")} on ${client.host}, which ${LOCK_NAME} does not list.`);
}

/** Pins each function to the one hash that now serves it. */
export async function recordInLock(
  { attestation }: Client,
  target: Target,
  deployed: readonly Deployment[],
  retry = "Then deploy them again.",
): Promise<void> {
  if (!("address" in target)) return;
  const host = formatAddress(target.address);
  const functions = Object.fromEntries(deployed.map(({ id, hash }) => [id, [hash]]));
  try {
    const path = lockPathToWrite();
    const hasChanged = await updateLock(path, (lock) => pinFunctions(lock, host, attestation, functions));
    if (hasChanged) note(`Updated ${path}. Commit it, and hand it to your callers.`);
  } catch (cause) {
    const message = `The functions were deployed, but are not pinned. ${reasonOf(cause)} ${retry}`;
    throw new TfaasError(cause instanceof TfaasError ? cause.code : "UNAVAILABLE", message, {
      cause,
      mayHaveRun: true,
    });
  }
}
