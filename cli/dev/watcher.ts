// Watches folders rather than files, so that it also sees a save by rename, and a file or folder that is not there yet.
import { statSync, watch, type FSWatcher, type Stats } from "node:fs";
import { basename, dirname, join, resolve, sep } from "node:path";
import { reasonOf, systemCodeOf } from "../../sdk/errors.js";

const ANY_NAME = "";
// A file's times come from a clock that lags by up to one tick of the kernel's.
const CLOCK_LAG_MS = 10;

interface Watched {
  watcher: FSWatcher;
  /** Of the entries that matter. */
  names: Set<string>;
}

export class Watcher {
  readonly #folders = new Map<string, Watched>();
  readonly #onChange: () => void;
  #onFailure: ((reason: string) => void) | undefined;

  constructor(onChange: () => void, onFailure: (reason: string) => void) {
    this.#onChange = onChange;
    this.#onFailure = onFailure;
  }

  /** Watches these paths in place of the last. `folder/` stands for all its entries. They were read after `sinceMs`. */
  watch(paths: Iterable<string>, sinceMs: number): void {
    const wanted = namesByFolder(paths);
    for (const folder of this.#folders.keys()) if (!wanted.has(folder)) this.#forget(folder);
    let hasMissedChange = false;
    for (const [folder, names] of wanted) {
      const watched = this.#folders.get(folder) ?? this.#open(folder);
      if (!watched) continue;
      const added = [...names].filter((name) => !watched.names.has(name));
      watched.names = names;
      hasMissedChange ||= added.some((name) => changedAtMs(folder, name) >= sinceMs - CLOCK_LAG_MS);
    }
    if (hasMissedChange) this.#onChange();
  }

  close(): void {
    for (const folder of this.#folders.keys()) this.#forget(folder);
  }

  #open(folder: string): Watched | undefined {
    if (!statOf(folder)?.isDirectory()) return undefined;
    try {
      const watcher = watch(folder, (event, name) => this.#onEvent(folder, event, name));
      const watched = { watcher: watcher.on("error", () => this.#forget(folder)), names: new Set<string>() };
      this.#folders.set(folder, watched);
      return watched;
    } catch (error) {
      if (["ENOENT", "EACCES"].includes(systemCodeOf(error) ?? "")) return undefined;
      this.#onFailure?.(reasonOf(error));
      return (this.#onFailure = undefined);
    }
  }

  #onEvent(folder: string, event: string, name: string | null): void {
    const names = this.#folders.get(folder)?.names;
    if (name !== null && !names?.has(name) && !names?.has(ANY_NAME)) return;
    // A watch follows the folder that it began on, and that one is no longer at this path.
    if (name !== null && event === "rename") {
      const replaced = join(folder, name) + sep;
      for (const path of this.#folders.keys()) if ((path + sep).startsWith(replaced)) this.#forget(path);
    }
    this.#onChange();
  }

  #forget(folder: string): void {
    this.#folders.get(folder)?.watcher.close();
    this.#folders.delete(folder);
  }
}

/** Each step on the way to each path. */
function namesByFolder(paths: Iterable<string>): Map<string, Set<string>> {
  const folders = new Map<string, Set<string>>();
  const add = (folder: string, name: string) => {
    const names = folders.get(folder);
    if (names) return void names.add(name);
    folders.set(folder, new Set([name]));
    if (dirname(folder) !== folder) add(dirname(folder), basename(folder));
  };
  for (const path of paths) {
    if (path.endsWith(sep)) add(resolve(path), ANY_NAME);
    else add(dirname(path), basename(path));
  }
  return folders;
}

/** A folder on the way to a file changes with each of its other entries, so only its making counts. */
function changedAtMs(folder: string, name: string): number {
  const stats = statOf(join(folder, name));
  return (stats?.isDirectory() && name !== ANY_NAME ? stats.birthtimeMs : stats?.ctimeMs) ?? 0;
}

function statOf(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}
