// Packages often import, destructure and subclass what they never use. So only a call throws.
import { fileConstants } from "../constants.js";
import { withLazy } from "../define.js";
import { nextTick } from "../process/next-tick.js";
import { catalog, sockets } from "./catalog.js";
import { isIP } from "./ip-address.js";
import { refuser } from "./refuser.js";
import { makeTlsSocket } from "./tls-socket.js";
import { write, writeSync } from "./write.js";

const global = (name: string) => (): unknown => Reflect.get(globalThis, name);

/** The members that need nothing which an enclave lacks. */
const working: Record<string, Record<string, () => unknown>> = {
  cluster: { isPrimary: () => true, isMaster: () => true, isWorker: () => false },
  dns: { promises: () => unavailableModule("dns/promises") },
  fs: {
    constants: () => fileConstants,
    promises: () => unavailableModule("fs/promises"),
    // Packages look for optional files, and there are none.
    exists: () => (_path: unknown, callback: unknown) => nextTick(callback, false),
    existsSync: () => () => false,
    write: () => write,
    writeSync: () => writeSync,
  },
  "fs/promises": { constants: () => fileConstants },
  http2: { constants: () => ({}) },
  net: {
    isIP: () => isIP,
    isIPv4: () => (text: string) => isIP(text) === 4,
    isIPv6: () => (text: string) => isIP(text) === 6,
  },
  tls: { TLSSocket: () => makeTlsSocket((member) => refuser("tls", member, sockets)) },
  worker_threads: {
    isMainThread: () => true,
    parentPort: () => null,
    workerData: () => null,
    threadId: () => 0,
    MessageChannel: global("MessageChannel"),
    MessagePort: global("MessagePort"),
  },
};

const made = new Map<string, object>();

export function unavailableNames(): string[] {
  return Object.keys(catalog);
}

export function unavailableModule(name: string): object | undefined {
  const entry = Object.hasOwn(catalog, name) ? catalog[name] : undefined;
  if (!entry) return undefined;
  return made.getOrInsertComputed(name, () => {
    const members = entry.members.split(/\s+/).map((member) => [member, refuser(name, member, entry.reason)] as const);
    return withLazy(Object.fromEntries(members), working[name] ?? {});
  });
}
