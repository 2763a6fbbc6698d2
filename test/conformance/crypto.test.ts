// WebCrypto for the realm's suite, against Node's.
import { generateKeyPairSync, verify, webcrypto } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { evaluator, onEachEngine } from "./targets.js";

const pair = () => generateKeyPairSync("ec", { namedCurve: "P-256" });
const [ours, theirs] = [pair(), pair()];
const hex = (key, type) => key.export({ type, format: "der" }).toString("hex");

const PRELUDE = `
  const { subtle } = crypto;
  const bytes = (length, from = 0) => Uint8Array.from({ length }, (_, index) => from + 7 * index);
  const fromHex = (text) => Uint8Array.from(text.match(/../g), (pair) => parseInt(pair, 16));
  const hex = (buffer) => Array.from(new Uint8Array(buffer), (byte) => byte.toString(16).padStart(2, "0")).join("");
  const outcome = (promise) => promise.then((value) => (value.byteLength >= 0 ? hex(value) : value), ({ name }) => name);
  const ECDSA = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };
  const ECDH = { name: "ECDH", namedCurve: "P-256" };
  const pkcs8 = fromHex("${hex(ours.privateKey, "pkcs8")}");
  const spki = fromHex("${hex(theirs.publicKey, "spki")}");
  const all = [];`;

const PROBES = {
  "SHA-256 of any view": `
    const { buffer } = bytes(70_000);
    for (const data of [bytes(0), buffer, new DataView(buffer, 3, 60), new Uint32Array(buffer, 8, 5)])
      all.push(await outcome(subtle.digest("SHA-256", data)));`,
  HMAC: `
    for (const length of [1, 32, 64, 65, 9000]) {
      const key = await subtle.importKey("raw", bytes(length), { name: "HMAC", hash: "SHA-256" }, true, ["sign", "verify"]);
      const mac = await subtle.sign("HMAC", key, bytes(70_000));
      all.push(hex(mac), await subtle.verify("HMAC", key, mac, bytes(70_000)), await subtle.verify("HMAC", key, mac, bytes(1)));
    }`,
  HKDF: `
    const key = await subtle.importKey("raw", bytes(22), "HKDF", false, ["deriveBits"]);
    for (const [salt, info, bits] of [[0, 0, 8], [13, 10, 336], [100, 1024, 65_280], [1, 1, 65_288]])
      all.push(await outcome(subtle.deriveBits({ name: "HKDF", hash: "SHA-256", salt: bytes(salt), info: bytes(info) }, key, bits)));`,
  "AES-GCM": `
    for (const [keyBytes, ivBytes, tagLength, length] of [[16, 12, 128, 0], [24, 16, 96, 33], [32, 12, 128, 70_001]]) {
      const key = await subtle.importKey("raw", bytes(keyBytes), "AES-GCM", false, ["encrypt", "decrypt"]);
      const gcm = { name: "AES-GCM", iv: bytes(ivBytes, 1), tagLength, additionalData: bytes(length, 2) };
      const sealed = new Uint8Array(await subtle.encrypt(gcm, key, bytes(length)));
      all.push(hex(sealed), await outcome(subtle.decrypt(gcm, key, sealed)));
      all.push(await outcome(subtle.decrypt({ ...gcm, additionalData: bytes(1, 9) }, key, sealed)));
      all.push(await outcome(subtle.encrypt({ ...gcm, iv: bytes(0) }, key, sealed)));
      sealed[0] ^= 1;
      all.push(await outcome(subtle.decrypt(gcm, key, sealed)));
    }`,
  "ECDH, and each form of a key": `
    const ours = await subtle.importKey("pkcs8", pkcs8, ECDH, true, ["deriveBits"]);
    const theirs = await subtle.importKey("spki", spki, ECDH, true, []);
    const jwk = await subtle.exportKey("jwk", ours);
    const raw = await subtle.exportKey("raw", theirs);
    all.push(jwk, hex(raw), hex(await subtle.exportKey("pkcs8", ours)), hex(await subtle.exportKey("spki", theirs)));
    const again = { ...ECDH, public: await subtle.importKey("raw", raw, ECDH, true, []) };
    all.push(hex(await subtle.deriveBits(again, await subtle.importKey("jwk", jwk, ECDH, false, ["deriveBits"]), 256)));`,
  "keys that are no keys": `
    const changed = (der) => der.map((byte, index) => (index === der.length - 1 ? byte ^ 1 : byte));
    for (const der of [changed(spki), spki.slice(0, 60), pkcs8]) all.push(await outcome(subtle.importKey("spki", der, ECDH, true, [])));
    for (const der of [pkcs8.slice(0, 70), spki]) all.push(await outcome(subtle.importKey("pkcs8", der, ECDH, true, ["deriveBits"])));
    for (const raw of [changed(spki).slice(-65), bytes(64)]) all.push(await outcome(subtle.importKey("raw", raw, ECDH, true, [])));`,
  ECDSA: `
    const { privateKey, publicKey } = await subtle.generateKey(ECDSA, false, ["sign", "verify"]);
    const signature = await subtle.sign(ECDSA, privateKey, bytes(9));
    for (const [claimed, length] of [[signature, 9], [signature, 8], [bytes(63), 9], [new Uint8Array(64), 9], [new Uint8Array(64).fill(255), 9]])
      all.push(await subtle.verify(ECDSA, publicKey, claimed, bytes(length)));
    all.push(await outcome(subtle.exportKey("pkcs8", privateKey).catch(() => "refused")));`,
  randomness: `
    const draws = [1, 2].map(() => hex(crypto.getRandomValues(new Uint8Array(65_536)).slice(-16)));
    all.push(draws[0] !== draws[1], /^[0-9a-f-]{36}$/.test(crypto.randomUUID()));`,
};

onEachEngine({ "run.js": evaluator() }, (host) => {
  it.each(Object.entries(PROBES))("agrees with Node on %s", async (_, probe) => {
    const body = `${PRELUDE}${probe} return all;`;
    const inNode = await new Function("crypto", `return (async () => { ${body} })()`)(webcrypto);
    expect(await host.client.call("run", body)).toEqual(JSON.parse(JSON.stringify(inNode)));
  });

  it("runs the signer, whose key follows from its seed", async () => {
    const { d } = ours.privateKey.export({ format: "jwk" });
    await host.client.secrets.set({ SIGNING_SEED: Buffer.from(d, "base64url").toString("hex") });
    await host.deploy({ "signer.ts": readFileSync(join(__dirname, "../../examples/signer.ts"), "utf8") });
    const { statement, signature, publicKey } = await host.client.call("signer", { file: "a", sha256: "0".repeat(64) });
    expect(publicKey).toBe(ours.publicKey.export({ type: "spki", format: "pem" }));
    const key = { key: publicKey, dsaEncoding: "ieee-p1363" } as const;
    expect(verify("sha256", Buffer.from(statement), key, Buffer.from(signature, "base64"))).toBe(true);
  });
});
