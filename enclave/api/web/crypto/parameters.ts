// The members of algorithms' dictionaries, and how Web IDL converts each.
import { isObject, toDomString } from "../webidl.js";
import { copyBytes, toBufferSource, toHashName, type HashName } from "./arguments.js";
import { stateOf, type KeyState } from "./crypto-key.js";
import type { Bytes } from "./hash-ops.js";

/** An operation gets only the members that its algorithm lists for it. */
export interface Parameters {
  name: string;
  additionalData?: Bytes;
  counter: Bytes;
  hash: HashName;
  info: Bytes;
  iterations: number;
  iv: Bytes;
  label?: Bytes;
  length?: number;
  modulusLength: number;
  namedCurve: string;
  public: KeyState;
  publicExponent: Bytes;
  salt: Bytes;
  saltLength: number;
  tagLength?: number;
}

type Convert<T> = (value: unknown, member: string) => T;
/** In the order in which Web IDL reads them. */
export type Members = { [Member in keyof Parameters]?: Convert<Parameters[Member] | undefined> };

export function required<T>(convert: Convert<T>): Convert<T> {
  return (value, member) => {
    if (value === undefined) throw new TypeError(`The algorithm needs "${member}"`);
    return convert(value, member);
  };
}

export function optional<T>(convert: Convert<T>): Convert<T | undefined> {
  return (value, member) => (value === undefined ? undefined : convert(value, member));
}

export function unsigned(bits: 8 | 16 | 32): Convert<number> {
  return (value, member) => {
    const number = Math.trunc(+(value as number));
    if (!(number >= 0 && number < 2 ** bits)) throw new TypeError(`"${member}" must be from 0 to ${2 ** bits - 1}`);
    return number;
  };
}

export const bytes = required((value) => copyBytes(toBufferSource(value)));
export const hash = required(toHashName);
export const text = required(toDomString);
export const cryptoKey = required(stateOf);
export const bigInteger = required((value, member) => {
  if (!(value instanceof Uint8Array)) throw new TypeError(`"${member}" must be a Uint8Array`);
  return copyBytes(value);
});

export function readParameters(name: string, algorithm: unknown, members: Members): Parameters {
  const source = (isObject(algorithm) ? algorithm : {}) as Record<string, unknown>;
  const entries = Object.entries(members).map(([member, convert]) => [member, convert(source[member], member)]);
  return { name, ...Object.fromEntries(entries) } as Parameters;
}
