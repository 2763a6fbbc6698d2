// The `config` export: its keys, their ranges and their defaults.
import { closest } from "fastest-levenshtein";
import { TENANCIES, type Tenancy } from "../../sdk/protocol/tenancy.js";
import { readCalls, type Callee } from "./calls.js";
import { readCrons, type Cron } from "./crons.js";
import { readCaCerts, readEgress, type EgressRule } from "./egress.js";
import type { Value } from "./exports.js";
import { readJwt, type JwtIssuer } from "./jwt.js";
import { readKvNamespaces, readKvScope, refuseTakenNamespaces, type KvScope } from "./kv.js";
import { readEntries, readPrimitive, refuse, refuseLaterChanges } from "./literal.js";
import { isValidName, NAME_RULE } from "./name.js";
import { readSecrets, refuseSecretsInVars } from "./secrets.js";

export interface Config {
  name: string | undefined;
  public: boolean;
  jwt: JwtIssuer | undefined;
  memoryMb: number;
  cpuMs: number;
  timeoutMs: number;
  vars: ReadonlyMap<string, string>;
  /** Sorted, each once. */
  secrets: readonly string[];
  egress: readonly EgressRule[];
  caCerts: readonly string[];
  calls: readonly Callee[];
  crons: readonly Cron[];
  freshContext: boolean;
  record: boolean;
  tenancy: Tenancy;
  kvScope: KvScope;
  /** Sorted, each once. */
  kv: readonly string[];
}

const DEFAULTS: Config = {
  name: undefined,
  public: false,
  jwt: undefined,
  memoryMb: 128,
  cpuMs: 10_000,
  timeoutMs: 30_000,
  vars: new Map(),
  secrets: [],
  egress: [],
  caCerts: [],
  calls: [],
  crons: [],
  freshContext: false,
  record: false,
  tenancy: "shared",
  kvScope: "name",
  kv: [],
};

const READERS: { [Key in keyof Config]: (value: Value, what: string) => Config[Key] } = {
  name: readName,
  public: readBoolean,
  jwt: readJwt,
  memoryMb: integerReader(8, 4096),
  cpuMs: integerReader(1, 900_000),
  timeoutMs: integerReader(1, 900_000),
  vars: readVars,
  secrets: readSecrets,
  egress: readEgress,
  caCerts: readCaCerts,
  calls: readCalls,
  crons: readCrons,
  freshContext: readBoolean,
  record: readBoolean,
  tenancy: readTenancy,
  kvScope: readKvScope,
  kv: readKvNamespaces,
};

export function readConfig(exported: Value | undefined): Config {
  if (!exported) return DEFAULTS;
  const entries = readEntries(exported, "config");
  refuseLaterChanges(exported, "config");
  const config = { ...DEFAULTS };
  for (const [name, { key, value }] of entries) {
    if (!Object.hasOwn(READERS, name)) refuseKey(name, key);
    Object.assign(config, { [name]: READERS[name as keyof Config](value, `config.${name}`) });
  }
  refuseSecretsInVars(entries.get("secrets")?.value, config.vars);
  refuseTakenNamespaces(entries.get("kv")?.value, [...config.vars.keys(), ...config.secrets]);
  const fresh = entries.get("freshContext");
  if (config.record && fresh && !config.freshContext) {
    refuse(fresh.value, "config.record needs a fresh context for each call", "Remove freshContext, or record.");
  }
  config.freshContext ||= config.record;
  return config;
}

function refuseKey(name: string, key: Value): never {
  const offered = Object.keys(READERS);
  const nextStep = `Did you mean "${closest(name, offered)}"? The keys are ${offered.join(", ")}.`;
  refuse(key, `config has no key "${name}"`, nextStep);
}

function readName(value: Value, what: string): string {
  const name = readPrimitive(value, what);
  if (typeof name === "string" && isValidName(name)) return name;
  refuse(value, `${what} is not a valid name`, `Use ${NAME_RULE}.`);
}

function readBoolean(value: Value, what: string): boolean {
  const flag = readPrimitive(value, what);
  if (typeof flag === "boolean") return flag;
  refuse(value, `${what} must be true or false`, "Write one of them, without quotes.");
}

function readTenancy(value: Value, what: string): Tenancy {
  const written = readPrimitive(value, what);
  const tenancy = TENANCIES.find((each) => each === written);
  if (tenancy) return tenancy;
  refuse(value, `${what} must be "shared", "provider" or "dedicated"`, "Write one of them, in quotes.");
}

function integerReader(min: number, max: number) {
  return (value: Value, what: string): number => {
    const number = readPrimitive(value, what);
    if (typeof number === "number" && Number.isInteger(number) && number >= min && number <= max) return number;
    refuse(value, `${what} must be a whole number from ${min} to ${max}`, "Write one in that range, without quotes.");
  };
}

function readVars(object: Value, what: string): Map<string, string> {
  const vars = new Map<string, string>();
  for (const [name, { key, value }] of readEntries(object, what)) {
    if (!/^[A-Za-z_]\w*$/.test(name)) {
      refuse(key, `"${name}" cannot be a variable's name`, `Use letters, digits and "_", with no digit first.`);
    }
    const text = readPrimitive(value, `${what}.${name}`);
    if (typeof text !== "string") refuse(value, `${what}.${name} must be a string`, "Put it in quotes.");
    if (/\p{Surrogate}/u.test(text)) {
      refuse(value, `${what}.${name} is not valid Unicode`, "Remove the unpaired surrogate.");
    }
    vars.set(name, text);
  }
  return vars;
}
