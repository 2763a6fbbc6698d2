// The bytes of an envelope and of its reply, which docs/envelopes.md specifies.
import type { webcrypto } from "node:crypto";
import type * as Hpke from "@hpke/core";
import { concatBytes, encodeText, toHex, viewOf } from "../protocol/bytes.js";
import { sha256, transcript } from "../protocol/crypto.js";

const FORMAT_VERSION = 1;
const KEY_ID_BYTES = 8;
const LENGTH_BYTES = 4;
const TAG_BYTES = 16;
const SECRET_BYTES = 32;
const MAX_PLAINTEXT_BYTES = 64 * 1024;
const MAX_CHUNK_BYTES = MAX_PLAINTEXT_BYTES + TAG_BYTES;

/** All that opens the replies to one envelope. It does not open the envelope. */
export interface ReplyKey {
  encapsulatedKey: Uint8Array;
  secret: Uint8Array;
}

export interface Sealed {
  envelope: Uint8Array<ArrayBuffer>;
  replyKey: ReplyKey;
  requestId: string;
}

/** `makeFrames` is given what stands for a TLS exporter in a provider's proof. */
export async function sealEnvelope(
  publicKey: Uint8Array,
  makeFrames: (exporter: Uint8Array) => Promise<Uint8Array>,
): Promise<Sealed> {
  const address = Uint8Array.of(FORMAT_VERSION, ...(await sha256(publicKey)).subarray(0, KEY_ID_BYTES));
  const suite = makeSuite();
  const sender = await suite.createSenderContext({
    recipientPublicKey: (await suite.kem.deserializePublicKey(publicKey)) as webcrypto.CryptoKey,
    info: transcript("tfaas/1 envelope", address),
  });
  const exported = async (label: string, bytes: number) =>
    new Uint8Array(await sender.export(encodeText(label), bytes));
  const frames = await makeFrames(transcript("tfaas/1 envelope", await exported("tfaas/1 binding", SECRET_BYTES)));

  const encapsulatedKey = new Uint8Array(sender.enc);
  const parts = [address, encapsulatedKey];
  // The last chunk is never empty, so no request is whole before the enclave has seen the envelope's end.
  for (let offset = 0; offset < frames.length; offset += MAX_PLAINTEXT_BYTES) {
    const isLast = offset + MAX_PLAINTEXT_BYTES >= frames.length;
    const chunk = await sender.seal(frames.slice(offset, offset + MAX_PLAINTEXT_BYTES), associatedData(isLast));
    const length = new Uint8Array(LENGTH_BYTES);
    viewOf(length).setUint32(0, isLast ? 0 : chunk.byteLength);
    parts.push(length, new Uint8Array(chunk));
  }
  return {
    envelope: concatBytes(parts) as Uint8Array<ArrayBuffer>,
    replyKey: { encapsulatedKey, secret: await exported("tfaas/1 reply", SECRET_BYTES) },
    requestId: toHex(await exported("tfaas/1 request id", 16)),
  };
}

/** A reply's authentic plaintext, as it arrives. It throws unless the reply ends exactly where the enclave ended it. */
export async function* openChunks(key: ReplyKey, source: AsyncIterator<Uint8Array>): AsyncGenerator<Uint8Array> {
  const input = new ByteReader(source);
  const open = await makeOpener(key, await input.take(SECRET_BYTES));
  for (let length; (length = viewOf(await input.take(LENGTH_BYTES)).getUint32(0)) > 0;) {
    if (length > MAX_CHUNK_BYTES) throw new RangeError("it was changed on its way");
    yield await open(await input.take(length), false);
  }
  // A byte too many is enough to fail it.
  yield await open(await input.takeAtMost(MAX_CHUNK_BYTES + 1), true);
}

function makeSuite(): Hpke.CipherSuite {
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- Loaded late, as most commands seal nothing.
  const { CipherSuite, DhkemP256HkdfSha256, HkdfSha256, Aes256Gcm } = require("@hpke/core") as typeof Hpke;
  return new CipherSuite({ kem: new DhkemP256HkdfSha256(), kdf: new HkdfSha256(), aead: new Aes256Gcm() });
}

const associatedData = (isLast: boolean) => encodeText(isLast ? "final" : "");

/** RFC 9458, 4.4, with each chunk's number folded into its nonce. */
async function makeOpener({ encapsulatedKey, secret }: ReplyKey, replyNonce: Uint8Array) {
  const { subtle } = crypto;
  const material = await subtle.importKey("raw", secret, "HKDF", false, ["deriveBits", "deriveKey"]);
  const salt = concatBytes([encapsulatedKey, replyNonce]);
  const hkdf = (label: string) => ({ name: "HKDF", hash: "SHA-256", salt, info: encodeText(label) });
  const key = await subtle.deriveKey(hkdf("key"), material, { name: "AES-GCM", length: 256 }, false, ["decrypt"]);
  const baseNonce = new Uint8Array(await subtle.deriveBits(hkdf("nonce"), material, 96));
  let sequence = 0n;
  return async (chunk: Uint8Array, isLast: boolean): Promise<Uint8Array> => {
    const iv = baseNonce.slice();
    viewOf(iv).setBigUint64(4, viewOf(iv).getBigUint64(4) ^ sequence++);
    try {
      const additionalData = associatedData(isLast);
      return new Uint8Array(await subtle.decrypt({ name: "AES-GCM", iv, additionalData }, key, chunk));
    } catch {
      throw new RangeError("it was changed or cut short on its way, or answers another envelope");
    }
  };
}

class ByteReader {
  readonly #source: AsyncIterator<Uint8Array>;
  #unread: Uint8Array = new Uint8Array();

  constructor(source: AsyncIterator<Uint8Array>) {
    this.#source = source;
  }

  async take(count: number): Promise<Uint8Array> {
    const bytes = await this.takeAtMost(count);
    if (bytes.length < count) throw new RangeError("it was cut short");
    return bytes;
  }

  /** Gives fewer only at the end. */
  async takeAtMost(count: number): Promise<Uint8Array> {
    const parts: Uint8Array[] = [];
    for (let missing = count; missing > 0;) {
      if (this.#unread.length === 0) {
        const next = await this.#source.next();
        if (next.done) break;
        this.#unread = next.value;
      }
      const part = this.#unread.subarray(0, missing);
      this.#unread = this.#unread.subarray(part.length);
      missing -= part.length;
      parts.push(part);
    }
    return concatBytes(parts);
  }
}
