import { crypto } from "../../web/crypto/crypto.js";
import { listCurves } from "../../web/crypto/keys/key-ops.js";
import { randomUUID } from "../../web/crypto/random.js";
import { withLazy } from "../define.js";
import { notOffered } from "../errors.js";
import { getCipherInfo, getCiphers } from "./cipher-names.js";
import { Cipheriv, Decipheriv } from "./cipher.js";
import { constants } from "./constants.js";
import { getHashes } from "./digest-names.js";
import { diffieHellman, ECDH } from "./ecdh.js";
import { Hash, hash, Hmac } from "./hash.js";
import { hkdf, hkdfSync, pbkdf2, pbkdf2Sync, scrypt, scryptSync } from "./kdf.js";
import { generateKey, generateKeyPair, generateKeyPairSync, generateKeySync } from "./key-generation.js";
import { createPrivateKey, createPublicKey } from "./key-import.js";
import { createSecretKey, KeyObject } from "./key-object.js";
import { randomBytes, randomFill, randomFillSync, randomInt, timingSafeEqual } from "./random.js";
import { privateDecrypt, privateEncrypt, publicDecrypt, publicEncrypt } from "./rsa.js";
import { Sign, sign, Verify, verify } from "./sign.js";

const NOT_OFFERED = {
  "finite-field Diffie-Hellman is not built in; use ECDH or X25519": [
    "createDiffieHellman",
    "createDiffieHellmanGroup",
    "getDiffieHellman",
    "DiffieHellman",
    "DiffieHellmanGroup",
  ],
  "prime numbers are not built in": ["checkPrime", "checkPrimeSync", "generatePrime", "generatePrimeSync"],
  "only a certificate's key is read, by createPublicKey; use a package such as @peculiar/x509": [
    "Certificate",
    "X509Certificate",
  ],
  "OpenSSL is shared with other functions": ["setEngine", "setFips"],
};

const refusals = Object.entries(NOT_OFFERED).flatMap(([reason, names]) =>
  names.map((name): [string, () => never] => [
    name,
    function () {
      throw notOffered(`crypto.${name}`, reason);
    },
  ]),
);

function factoryOf<Inputs extends unknown[], Made>(Class: new (...inputs: Inputs) => Made) {
  // Not an arrow, as some packages call it with `new`.
  return function (...inputs: Inputs): Made {
    return new Class(...inputs);
  };
}

export default withLazy(
  {
    ...Object.fromEntries(refusals),
    fips: false,
    getFips: () => 0,
    getCurves: () => listCurves(),
    getRandomValues: (array: ArrayBufferView) => crypto.getRandomValues(array),
  },
  {
    createCipheriv: () => factoryOf(Cipheriv),
    createDecipheriv: () => factoryOf(Decipheriv),
    createECDH: () => factoryOf(ECDH),
    createHash: () => factoryOf(Hash),
    createHmac: () => factoryOf(Hmac),
    createSign: () => factoryOf(Sign),
    createVerify: () => factoryOf(Verify),
    Cipheriv: () => Cipheriv,
    constants: () => constants,
    createPrivateKey: () => createPrivateKey,
    createPublicKey: () => createPublicKey,
    createSecretKey: () => createSecretKey,
    Decipheriv: () => Decipheriv,
    diffieHellman: () => diffieHellman,
    ECDH: () => ECDH,
    generateKey: () => generateKey,
    generateKeyPair: () => generateKeyPair,
    generateKeyPairSync: () => generateKeyPairSync,
    generateKeySync: () => generateKeySync,
    getCipherInfo: () => getCipherInfo,
    getCiphers: () => getCiphers,
    getHashes: () => getHashes,
    Hash: () => Hash,
    hash: () => hash,
    hkdf: () => hkdf,
    hkdfSync: () => hkdfSync,
    Hmac: () => Hmac,
    KeyObject: () => KeyObject,
    pbkdf2: () => pbkdf2,
    pbkdf2Sync: () => pbkdf2Sync,
    privateDecrypt: () => privateDecrypt,
    privateEncrypt: () => privateEncrypt,
    publicDecrypt: () => publicDecrypt,
    publicEncrypt: () => publicEncrypt,
    randomBytes: () => randomBytes,
    randomFill: () => randomFill,
    randomFillSync: () => randomFillSync,
    randomInt: () => randomInt,
    randomUUID: () => randomUUID,
    scrypt: () => scrypt,
    scryptSync: () => scryptSync,
    Sign: () => Sign,
    sign: () => sign,
    timingSafeEqual: () => timingSafeEqual,
    Verify: () => Verify,
    verify: () => verify,
    pseudoRandomBytes: () => randomBytes,
    subtle: () => crypto.subtle,
    webcrypto: () => crypto,
  },
);
