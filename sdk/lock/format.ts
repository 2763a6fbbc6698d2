// What tfaas.lock holds. Reading is strict, since a pin that is misspelt and skipped would widen trust.
import type { Attestation } from "../attestation/evidence.js";
import { formatAddress, parseAddress } from "../channel/address.js";
import { TfaasError } from "../errors.js";
import { makeCouncil, NO_COUNCIL, type Council } from "../protocol/council.js";
import { isRealmId, isTenant } from "../protocol/names.js";

const FORMAT_VERSION = 1;

/**
 * The contents of a `tfaas.lock`.
 *
 * @example
 * const lock: Lock = JSON.parse(process.env.SCORE_LOCK);
 * await connect({ host: "prod.example", lock });
 */
export interface Lock {
  readonly version: number;
  /** By `name:port`. */
  readonly hosts: Readonly<Record<string, PinnedHost>>;
}

export type RealmPins = Pick<Attestation, "mode" | "realm" | "council" | "tenants" | "epoch" | "measurement">;

/** The hashes that may serve each function, by its id. */
export type FunctionPins = Readonly<Record<string, readonly string[]>>;

export interface PinnedHost extends RealmPins {
  readonly functions: FunctionPins;
}

export const EMPTY_LOCK: Lock = { version: FORMAT_VERSION, hosts: {} };

/** Checks parsed JSON, and gives it in its one canonical spelling and order. `name` is for errors. */
export function parseLock(json: unknown, name: string): Lock {
  const { version } = Object(json) as { version?: unknown };
  if (typeof version === "number" && version > FORMAT_VERSION) {
    const message = `${name} has version ${version}, and this tfaas reads only version ${FORMAT_VERSION}. Upgrade tfaas.`;
    throw new TfaasError("BAD_INPUT", message);
  }
  try {
    const { hosts } = fieldsOf(json, "it", ["version", "hosts"]);
    if (version !== FORMAT_VERSION) throw new Damage(`its version must be the number ${FORMAT_VERSION}`);
    return { version, hosts: sortedRecord(hosts, '"hosts"', parseHost) };
  } catch (error) {
    if (!(error instanceof Damage)) throw error;
    const nextStep = "Correct it, or restore it from version control or from whoever gave it to you.";
    throw new TfaasError("BAD_INPUT", `${name} is damaged: ${error.message}. ${nextStep}`);
  }
}

/** Equal locks give equal text, with each pin on a line of its own. */
export function formatLock(lock: Lock): string {
  return `${JSON.stringify(parseLock(lock, "The new lock"), null, 2)}\n`;
}

class Damage extends Error {}

function parseHost(spelled: string, json: unknown): [string, PinnedHost] {
  const host = checked(`${JSON.stringify(spelled)} is not name:port`, () => formatAddress(parseAddress(spelled)));
  const fields = fieldsOf(json, host, ["mode", "realm", "council", "tenants", "epoch", "measurement", "functions"]);
  const { mode, realm, tenants, epoch, measurement } = fields;
  const mustBe = (field: string, form: string) => `the ${field} of ${host} must be ${form}`;
  if (mode !== "sgx" && mode !== "emulated") throw new Damage(mustBe("mode", '"sgx" or "emulated"'));
  if (typeof realm !== "string" || !isRealmId(realm)) throw new Damage(mustBe("realm", "32 lower-case hex digits"));
  if (typeof tenants !== "string" || (tenants !== "anyone" && !isTenant(tenants))) {
    throw new Damage(mustBe("tenants", `"anyone", a provider's id or a function's id`));
  }
  if (typeof measurement !== "string" || !/^[0-9a-f]{64}$/i.test(measurement)) {
    throw new Damage(mustBe("measurement", "64 hex digits"));
  }
  if (typeof epoch !== "number" || !Number.isInteger(epoch) || epoch < 1) {
    throw new Damage(mustBe("epoch", "a whole number from 1"));
  }
  const pins: PinnedHost = {
    mode,
    realm,
    council: parseCouncil(fields.council, `the council of ${host}`),
    tenants,
    epoch,
    measurement: measurement.toLowerCase(),
    functions: sortedRecord(fields.functions, `the functions of ${host}`, parseFunction),
  };
  return [host, pins];
}

function parseCouncil(json: unknown, place: string): Council {
  const { keys, threshold } = fieldsOf(json, place, ["keys", "threshold"]);
  if (Array.isArray(keys) && keys.length === 0 && threshold === 0) return NO_COUNCIL;
  const problem = `${place} must have a list of different public keys, and a threshold from 1 to their number`;
  return checked(problem, () => makeCouncil(keys as string[], threshold as number));
}

function parseFunction(id: string, hashes: unknown): [string, string[]] {
  if (!id.includes("/") || !isTenant(id)) throw new Damage(`${JSON.stringify(id)} is not <provider>/<name>`);
  const isHash = (hash: unknown): hash is string => typeof hash === "string" && /^sha256:[0-9a-f]{64}$/i.test(hash);
  if (!Array.isArray(hashes) || hashes.length === 0 || !hashes.every(isHash)) {
    throw new Damage(`${id} must have a list of one or more hashes, each "sha256:" and 64 hex digits`);
  }
  return [id, [...new Set(hashes.map((hash) => hash.toLowerCase()))].sort()];
}

function objectOf(json: unknown, place: string): Record<string, unknown> {
  if (typeof json === "object" && json !== null && !Array.isArray(json)) return json as Record<string, unknown>;
  throw new Damage(`${place} must be a JSON object`);
}

function fieldsOf<Name extends string>(json: unknown, place: string, names: Name[]): Record<Name, unknown> {
  const object = objectOf(json, place);
  const missing = names.find((name) => object[name] === undefined);
  if (missing !== undefined) throw new Damage(`${place} has no "${missing}"`);
  const unknown = Object.keys(object).find((name) => !names.includes(name as Name));
  if (unknown !== undefined) throw new Damage(`${place} has the unknown field ${JSON.stringify(unknown)}`);
  return object;
}

function sortedRecord<T>(json: unknown, place: string, parse: (key: string, json: unknown) => [string, T]) {
  const entries = Object.entries(objectOf(json, place)).map(([key, value]) => parse(key, value));
  entries.sort(([a], [b]) => (a < b ? -1 : 1));
  const repeated = entries.find(([key], index) => key === entries[index + 1]?.[0]);
  if (repeated) throw new Damage(`${place} has ${repeated[0]} twice`);
  return Object.fromEntries(entries);
}

function checked<T>(problem: string, parse: () => T): T {
  try {
    return parse();
  } catch {
    throw new Damage(problem);
  }
}
