import { fail, HASHES } from "../arguments.js";
import { digest } from "../hash-ops.js";
import { AsymmetricKey, CURVES } from "../keys/asymmetric-key.js";
import { generateKey, makeEcKey } from "../keys/key-ops.js";
import { signHashed, verifyHashed } from "../keys/signatures.js";
import { expectOffered } from "../offered.js";
import { hash, text, type Parameters } from "../parameters.js";
import { agreeing, readKeyData, signing, type PairAlgorithm } from "./pairs.js";

const JWK_ALGORITHMS = new Map([
  ["P-256", "ES256"],
  ["P-384", "ES384"],
  ["P-521", "ES512"],
]);

const keys: Omit<PairAlgorithm, "usages"> = {
  formats: ["raw", "spki", "pkcs8", "jwk"],
  generateKey: {
    members: { namedCurve: text },
    run: (parameters) => toKey(parameters, new AsymmetricKey(generateKey("EC", curveOf(parameters)), true)),
  },
  importKey: {
    members: { namedCurve: text },
    run(parameters, data) {
      const curve = curveOf(parameters);
      const key =
        data.format === "raw" ? new AsymmetricKey(makeEcKey(curve, data.bytes), false) : readKeyData(data, "EC", curve);
      return toKey(parameters, key);
    },
  },
};

export const ecdh: PairAlgorithm = { ...keys, ...agreeing };

export const ecdsa: PairAlgorithm = {
  ...keys,
  ...signing,
  jwkAlgorithms: ({ algorithm }) => [JWK_ALGORITHMS.get(algorithm.namedCurve ?? "") ?? ""],
  sign: {
    members: { hash },
    run(parameters, { material }, data) {
      const name = HASHES[parameters.hash];
      return signHashed(material, digest(name, data), { hash: name, isPair: true });
    },
  },
  verify: {
    members: { hash },
    run(parameters, { material }, data, signature) {
      const name = HASHES[parameters.hash];
      return verifyHashed(material, digest(name, data), signature, { hash: name, isPair: true });
    },
  },
};

function curveOf({ namedCurve }: Parameters): string {
  expectOffered(namedCurve);
  return (
    (JWK_ALGORITHMS.has(namedCurve) && CURVES.get(namedCurve)) ||
    fail("NotSupportedError", `The curve "${namedCurve}" is not offered`)
  );
}

function toKey({ name, namedCurve }: Parameters, material: AsymmetricKey) {
  return { algorithm: { name, namedCurve }, material };
}
