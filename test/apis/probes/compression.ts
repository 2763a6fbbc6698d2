import { once } from "node:events";
import { promisify } from "node:util";
import zlib from "node:zlib";
import type { Random } from "../../support/probe.js";

const PAIRS = [
  ["Deflate", "Inflate"],
  ["DeflateRaw", "InflateRaw"],
  ["Gzip", "Gunzip"],
  ["Gzip", "Unzip"],
  ["Deflate", "Unzip"],
  ["BrotliCompress", "BrotliDecompress"],
];

const verb = (name: string) => name[0]?.toLowerCase() + name.slice(1);
const sample = (random: Random) => Buffer.from(random.string(300, ["the ", "quick ", "fox ", "é", "\0\0\0\0\0\0"]));
const failure = ({ name, code, errno }: NodeJS.ErrnoException) => ({ name, code, errno });

function outcome(action: () => unknown) {
  try {
    return action();
  } catch (error) {
    return failure(error as Error);
  }
}

export function settings(random: Random) {
  const [pack, unpack] = random.pick(PAIRS).map(verb);
  const dictionary = pack?.startsWith("deflate") && random.bool() ? Buffer.from("the quick fox ") : undefined;
  const options = {
    level: random.int(1, 10),
    memLevel: random.int(0, 9),
    strategy: random.int(0, 4),
    windowBits: random.int(8, 15),
    chunkSize: random.int(60, 200),
    params: { [zlib.constants.BROTLI_PARAM_QUALITY]: random.int(2, 11) },
    dictionary,
  };
  return outcome(() => {
    const packed = zlib[`${pack}Sync`](sample(random), options);
    const limits = { dictionary: random.bool(0.8) ? dictionary : undefined, maxOutputLength: random.int(1, 3000) };
    return [packed, zlib.crc32(packed, 7), outcome(() => zlib[`${unpack}Sync`](packed, limits))];
  });
}

export function damage(random: Random) {
  const [pack, unpack] = random.pick(PAIRS).map(verb);
  const packed: Buffer = zlib[`${pack}Sync`](sample(random));
  const input = random.pick([
    () => packed.subarray(0, random.int(0, packed.length)),
    () => packed.map((byte) => (random.bool(0.02) ? random.int(0, 255) : byte)),
    () => Buffer.concat([packed, packed]),
    () => Buffer.concat([packed, random.pick([Buffer.alloc(3), random.bytes(5)])]),
  ])();
  return outcome(() => zlib[`${unpack}Sync`](input, random.bool(0.3) ? { finishFlush: 1 } : {}));
}

export async function callbacks(random: Random) {
  const [pack, unpack] = random.pick(PAIRS).map((name) => promisify(zlib[verb(name)]));
  const packed = await pack(sample(random).toString());
  return unpack(packed.subarray(random.int(0, 1))).catch(failure);
}

export async function nodeStreams(random: Random) {
  const [pack, unpack] = random.pick(PAIRS).map((name) => zlib[`create${name}`]({ chunkSize: 64, highWaterMark: 16 }));
  const chunks: Buffer[] = [];
  const ended = once(
    pack.pipe(unpack).on("data", (chunk: Buffer) => chunks.push(chunk)),
    "close",
  );
  for (const piece of random.split(sample(random), 200)) {
    pack.write(piece);
    if (random.bool()) await new Promise((resolve) => pack.flush(resolve));
    if (pack instanceof zlib.Gzip && random.bool())
      await new Promise((resolve) => pack.params(random.int(1, 9), 0, resolve));
  }
  pack.end();
  await ended;
  return [Buffer.concat(chunks), pack.bytesWritten, unpack.constructor.name];
}

export async function webStreams(random: Random) {
  const format = random.pick(["gzip", "deflate", "deflate-raw", "brotli"]);
  const through = async (bytes: Buffer, stream: TransformStream) =>
    Buffer.concat(await Array.fromAsync(ReadableStream.from(random.split(bytes, 50)).pipeThrough(stream)));
  const packed = await through(sample(random), new CompressionStream(format));
  return through(packed.subarray(0, random.bool(0.8) ? undefined : -1), new DecompressionStream(format));
}

export function constants() {
  const names = Object.keys(zlib.constants).filter((name) => !/ZSTD|VERNUM|^BROTLI_DECODER_(?!PARAM)/.test(name));
  return [names.sort().map((name) => [name, zlib.constants[name]]), zlib.codes];
}
