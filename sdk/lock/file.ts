// Finds, reads and replaces tfaas.lock.
import { accessSync, constants, lstatSync, readFileSync, realpathSync, statSync } from "node:fs";
import { open, rename, rm, type FileHandle } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { reasonOf, systemCodeOf, TfaasError } from "../errors.js";
import { checkNoNameRepeats } from "../json-names.js";
import { decodeFile, parseJsonFile } from "../text-files.js";
import { EMPTY_LOCK, formatLock, parseLock, type Lock } from "./format.js";

export const LOCK_NAME = "tfaas.lock";

const DRAFT_WAIT_MS = 5_000;
const DRAFT_POLL_MS = 25;

/** The nearest lock, in the working directory or above. */
export function findLockPath(): string | undefined {
  for (let folder = process.cwd(); ; folder = dirname(folder)) {
    const path = join(folder, LOCK_NAME);
    // Not `existsSync`, which would take a broken link for no lock at all.
    const found = lstatSync(path, { throwIfNoEntry: false });
    if (found) return refuseIfPlanted(path, found.uid);
    if (dirname(folder) === folder) return undefined;
  }
}

/** Where a command writes: the lock that it found, or a new one in the working directory. */
export const lockPathToWrite = (): string => findLockPath() ?? resolve(LOCK_NAME);

// A lock says whose function a name means, so another user must not be able to leave one in a folder such as /tmp.
function refuseIfPlanted(path: string, owner: number): string {
  const user = process.getuid?.();
  if (user === undefined || owner === user || !(statSync(dirname(path)).mode & constants.S_IWOTH)) return path;
  const nextStep = "If you trust it, copy it into your project. Otherwise remove it, or work in another folder.";
  throw new TfaasError("BAD_INPUT", `${path} is another user's, in a folder that anyone can write to. ${nextStep}`);
}

export function readLock(path: string): Lock {
  let bytes: Buffer;
  try {
    bytes = readFileSync(path);
  } catch (cause) {
    const reason = systemCodeOf(cause) === "ENOENT" ? "there is no such file" : reasonOf(cause);
    throw new TfaasError("BAD_INPUT", `Cannot read ${path}: ${reason}. Check its path and rights.`, { cause });
  }
  const text = decodeFile(path, bytes);
  const conflict = text.split("\n").findIndex((line) => /^(<{7}|={7}|>{7})/.test(line));
  if (conflict >= 0) {
    const nextStep = "Keep the pins that you trust, and remove the markers. A function may keep both sides' hashes.";
    throw new TfaasError("BAD_INPUT", `${path} has a merge conflict at line ${conflict + 1}. ${nextStep}`);
  }
  const json = parseJsonFile(path, text);
  // Keeping both sides of a merge can repeat a name, and the first one's pins would be lost.
  checkNoNameRepeats(path, text, "Make one entry of the two.");
  return parseLock(json, path);
}

/** For a command that should fail before it does what the lock must then record. */
export function checkWritable(path: string): void {
  try {
    accessSync(dirname(behindLinks(path)), constants.W_OK);
  } catch (cause) {
    throw writeError(path, cause);
  }
}

/** Applies `change` to the lock as it is now, atomically. Resolves with false, and writes nothing, if no pin changes. */
export async function updateLock(path: string, change: (lock: Lock) => Lock): Promise<boolean> {
  const nextText = () => {
    const lock = isPresent(path) ? readLock(path) : EMPTY_LOCK;
    const text = formatLock(change(lock));
    return text === formatLock(lock) ? undefined : text;
  };
  if (nextText() === undefined) return false;
  try {
    const target = behindLinks(path);
    const draftPath = `${target}.new`;
    const draft = await claimDraft(draftPath);
    try {
      // Again, as another command may have had its turn in the meantime.
      await draft.writeFile(nextText() ?? readFileSync(target));
      if (isPresent(target)) await draft.chmod(statSync(target).mode);
      await draft.sync();
      await draft.close();
      await rename(draftPath, target);
    } catch (error) {
      await draft.close();
      await rm(draftPath, { force: true });
      throw error;
    }
  } catch (cause) {
    throw cause instanceof TfaasError ? cause : writeError(path, cause);
  }
  return true;
}

// As in git, whoever has made the draft has the turn, so commands that run together lose none of each other's pins.
async function claimDraft(path: string): Promise<FileHandle> {
  for (let waitedMs = 0; waitedMs < DRAFT_WAIT_MS; waitedMs += DRAFT_POLL_MS) {
    try {
      return await open(path, "wx");
    } catch (error) {
      if (systemCodeOf(error) !== "EEXIST") throw error;
      await sleep(DRAFT_POLL_MS);
    }
  }
  throw new TfaasError(
    "UNAVAILABLE",
    `Another tfaas command is writing ${path}. If none is running, delete that file.`,
  );
}

const isPresent = (path: string) => lstatSync(path, { throwIfNoEntry: false }) !== undefined;
const behindLinks = (path: string) => (isPresent(path) ? realpathSync(path) : path);

function writeError(path: string, cause: unknown): TfaasError {
  return new TfaasError("BAD_INPUT", `Cannot write ${path}: ${reasonOf(cause)}. Check its folder's rights.`, { cause });
}
