import { cloneSelf, defineInterface, expectInternal, internal, isObject } from "../webidl.js";
import type { HashName } from "./arguments.js";
import type { Bytes } from "./hash-ops.js";
import type { AsymmetricKey } from "./keys/asymmetric-key.js";

export const USAGES = [
  "encrypt",
  "decrypt",
  "sign",
  "verify",
  "deriveKey",
  "deriveBits",
  "wrapKey",
  "unwrapKey",
  // Valid names, though only for algorithms that are not offered.
  "encapsulateKey",
  "encapsulateBits",
  "decapsulateKey",
  "decapsulateBits",
] as const;
export type Usage = (typeof USAGES)[number];

export interface KeyAlgorithm {
  name: string;
  length?: number;
  hash?: { name: HashName };
  namedCurve?: string;
  modulusLength?: number;
  publicExponent?: Bytes;
}

/** What a key is, whatever it may be used for. */
export interface Key<Material = Bytes | AsymmetricKey> {
  algorithm: KeyAlgorithm;
  material: Material;
}

export interface KeyState extends Key {
  extractable: boolean;
  usages: Usage[];
}

let readState: (value: unknown) => KeyState | undefined;

export class CryptoKey {
  readonly #state: KeyState;
  // Copies, so that changing them changes nothing about the key.
  #algorithm?: KeyAlgorithm;
  #usages?: Usage[];

  constructor(...[key, state]: unknown[]) {
    expectInternal(key);
    this.#state = state as KeyState;
  }

  get type(): "secret" | "public" | "private" {
    return typeOf(this.#state);
  }

  get extractable(): boolean {
    return this.#state.extractable;
  }

  get algorithm(): KeyAlgorithm {
    const { algorithm } = this.#state;
    return (this.#algorithm ??= {
      ...algorithm,
      ...(algorithm.hash && { hash: { ...algorithm.hash } }),
      ...(algorithm.publicExponent && { publicExponent: algorithm.publicExponent.slice() }),
    });
  }

  get usages(): Usage[] {
    return (this.#usages ??= [...this.#state.usages]);
  }

  [cloneSelf](): CryptoKey {
    return makeCryptoKey(this.#state);
  }

  static {
    readState = (value) => (isObject(value) && #state in value ? value.#state : undefined);
  }
}
defineInterface(CryptoKey);

export function makeCryptoKey(state: KeyState): CryptoKey {
  return new CryptoKey(internal, state);
}

export function isCryptoKey(value: unknown): value is CryptoKey {
  return readState(value) !== undefined;
}

export function stateOf(value: unknown): KeyState {
  const state = readState(value);
  if (!state) throw new TypeError("Expected a CryptoKey");
  return state;
}

export function typeOf({ material }: Key): "secret" | "public" | "private" {
  return ArrayBuffer.isView(material) ? "secret" : material.isPrivate ? "private" : "public";
}
