// All the ways in which a command changes a lock. Each takes one and gives another.
import { TfaasError } from "../errors.js";
import type { FunctionPins, Lock, RealmPins } from "./format.js";

/** Pins what was attested at `host`, in place of any earlier realm or runtime. Its functions' pins stay. */
export function pinRealm(lock: Lock, host: string, attested: RealmPins): Lock {
  const { mode, realm, council, tenants, epoch, measurement } = attested;
  const functions = lock.hosts[host]?.functions ?? {};
  return {
    ...lock,
    hosts: { ...lock.hosts, [host]: { mode, realm, council, tenants, epoch, measurement, functions } },
  };
}

/** Gives these functions exactly these hashes. It pins the realm only if the lock does not name `host` yet. */
export function pinFunctions(lock: Lock, host: string, attested: RealmPins, functions: FunctionPins): Lock {
  const pinned = lock.hosts[host];
  if (pinned === undefined) return pinFunctions(pinRealm(lock, host, attested), host, attested, functions);
  if (pinned.realm !== attested.realm) {
    const message = `The lock came to pin another realm for ${host} while this command ran. Run the command again.`;
    throw new TfaasError("BAD_INPUT", message);
  }
  return { ...lock, hosts: { ...lock.hosts, [host]: { ...pinned, functions: { ...pinned.functions, ...functions } } } };
}
