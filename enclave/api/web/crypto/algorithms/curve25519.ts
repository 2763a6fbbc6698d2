import { AsymmetricKey } from "../keys/asymmetric-key.js";
import { generateKey, makeRawKey, signMessage, type KeyType } from "../keys/key-ops.js";
import { verifyEdwards } from "../keys/signatures.js";
import { agreeing, readKeyData, signing, type PairAlgorithm } from "./pairs.js";

export const x25519: PairAlgorithm = { ...keys("X25519"), ...agreeing };

export const ed25519: PairAlgorithm = {
  ...keys("ED25519"),
  ...signing,
  jwkAlgorithms: () => ["Ed25519", "EdDSA"],
  sign: { run: (_, { material }, data) => signMessage(material.handle, data) },
  verify: { run: (_, { material }, data, signature) => verifyEdwards(material, data, signature) },
};

function keys(type: KeyType): Omit<PairAlgorithm, "usages"> {
  return {
    formats: ["raw", "spki", "pkcs8", "jwk"],
    generateKey: { run: ({ name }) => ({ algorithm: { name }, material: new AsymmetricKey(generateKey(type), true) }) },
    importKey: {
      run: ({ name }, data) => ({
        algorithm: { name },
        material:
          data.format === "raw"
            ? new AsymmetricKey(makeRawKey(type, data.bytes, false), false)
            : readKeyData(data, type),
      }),
    },
  };
}
