// The methods of SubtleCrypto that use a key on data.
import { expectUsable, failingAs, normalize } from "./algorithm.js";
import { copyBytes, toBufferSource } from "./arguments.js";
import { stateOf } from "./crypto-key.js";
import { unsigned } from "./parameters.js";

export function transform(
  kind: "encrypt" | "decrypt" | "sign",
  identifier: unknown,
  key: unknown,
  data: unknown,
): ArrayBuffer {
  const [state, source] = [stateOf(key), toBufferSource(data)];
  const { step, parameters } = normalize(identifier, kind);
  expectUsable(state, parameters, kind);
  return failingAs("OperationError", () => step.run(parameters, state, source)).buffer;
}

export function verify(identifier: unknown, key: unknown, signature: unknown, data: unknown): boolean {
  const [state, claimed, source] = [stateOf(key), toBufferSource(signature), toBufferSource(data)];
  const { step, parameters } = normalize(identifier, "verify");
  expectUsable(state, parameters, "verify");
  return failingAs("OperationError", () => step.run(parameters, state, source, copyBytes(claimed)));
}

export function deriveBits(identifier: unknown, key: unknown, length: unknown): ArrayBuffer {
  const state = stateOf(key);
  const lengthBits = length === null ? null : unsigned(32)(length, "length");
  const { step, parameters } = normalize(identifier, "deriveBits");
  expectUsable(state, parameters, "deriveBits");
  return failingAs("OperationError", () => step.run(parameters, state, lengthBits)).buffer;
}
