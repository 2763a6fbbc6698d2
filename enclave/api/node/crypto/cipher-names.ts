import { describeCipher, listCiphers } from "../../web/crypto/cipher-ops.js";

const ciphers = listCiphers();
const ALIASES = new Map([
  ...[128, 192, 256].flatMap((bits): [string, string][] => [
    [`aes${bits}`, `aes-${bits}-cbc`],
    [`aes${bits}-wrap`, `aes-${bits}-wrap`],
    [`id-aes${bits}-wrap`, `aes-${bits}-wrap`],
    [`id-aes${bits}-gcm`, `aes-${bits}-gcm`],
  ]),
  ["des3", "des-ede3-cbc"],
  ["des-ede3", "des-ede3-ecb"],
]);

export function findCipher(name: string): string | undefined {
  const lower = name.toLowerCase();
  return ciphers.includes(lower) ? lower : ALIASES.get(lower);
}

export function getCiphers(): string[] {
  return [...ciphers.filter((name) => !name.endsWith("-wrap")), ...ALIASES.keys()].sort();
}

export function getCipherInfo(nameOrNid: string | number, options: { keyLength?: number; ivLength?: number } = {}) {
  const name =
    typeof nameOrNid === "number"
      ? ciphers.find((known) => describeCipher(known)[3] === nameOrNid)
      : findCipher(nameOrNid);
  if (name === undefined) return undefined;
  const [keyLength, usualIvLength, blockSize, nid] = describeCipher(name);
  const mode = /-(cbc|cfb|ctr|ecb|gcm|ofb|wrap)/.exec(name)?.[1] ?? "stream";
  const { ivLength = usualIvLength } = options;
  if ((options.keyLength ?? keyLength) !== keyLength || (ivLength !== usualIvLength && mode !== "gcm"))
    return undefined;
  return {
    mode,
    name: name.replace(/^aes-(\d+-(gcm|wrap))/, "id-aes$1").replace("ede3-ecb", "ede3"),
    nid,
    keyLength,
    blockSize: mode === "stream" ? undefined : blockSize,
    ivLength: ivLength > 0 ? ivLength : undefined,
  };
}
