import { Buffer, isAscii, isUtf8, transcode } from "node:buffer";
import { StringDecoder } from "node:string_decoder";
import type { Random } from "../../support/probe.js";
import { coded } from "./coded.js";

const ENCODINGS = [
  "utf8",
  "UTF-8",
  "utf16le",
  "ucs2",
  "latin1",
  "binary",
  "ascii",
  "base64",
  "base64url",
  "hex",
] as const;
const encoding = (random: Random) => random.pick(ENCODINGS) as BufferEncoding;
const bytes = (random: Random, max = 24) => Buffer.from(random.bytes(random.int(0, max)));
const index = (random: Random) => random.pick([undefined, random.int(0, 8), random.int(0, 20), random.int(-9, 40)]);
const nearlyUtf8 = (random: Random) => Buffer.from(Buffer.from(random.string(12)).filter(() => random.bool(0.9)));

function textFor(random: Random, name: string): string {
  if (name === "hex") return random.string(16, "0123456789abcdefABCDEF0123456789x ");
  if (!name.startsWith("base64")) return random.string(12);
  return random.string(20, "ABCabc012+/-_ \n*") + random.pick(["", "=", "==", "==\n"]);
}

export function encodes(random: Random) {
  const name = encoding(random);
  const text = textFor(random, name);
  return [name, text, Buffer.from(text, name), Buffer.byteLength(text, name)];
}

export function decodes(random: Random) {
  const buffer = random.bool() ? bytes(random) : nearlyUtf8(random);
  return [
    buffer.toString(encoding(random), index(random), index(random)),
    isUtf8(buffer),
    isAscii(buffer),
    JSON.stringify(buffer),
  ];
}

export function writesText(random: Random) {
  const [buffer, name] = [Buffer.alloc(12), encoding(random)];
  const args = random.pick([[], [name], [index(random), name], [random.int(0, 12), index(random), name]]);
  const text = name.startsWith("base64") ? bytes(random).toString(name) : textFor(random, name);
  return [name, args, text, coded(() => buffer.write(text, ...args)), buffer];
}

export function makes(random: Random) {
  const memory = random.bytes(16).buffer;
  const sources = [
    [1, 300, -1, "7"],
    new Uint16Array([1, 258]),
    { type: "Buffer", data: [1] },
    new String("é"),
    { length: 2 },
    5,
    null,
    {},
  ];
  return [
    coded(() => Buffer.from(random.pick(sources))),
    coded(() => Buffer.from(memory, random.int(0, 20), index(random))),
    coded(() => Buffer.alloc(random.int(-1, 9), random.pick([undefined, 300, "é!", "", bytes(random, 3)]))),
    coded(() =>
      Buffer.concat(
        random.array(3, () => bytes(random, 5)),
        random.pick([undefined, random.int(0, 12)]),
      ),
    ),
    coded(() => Buffer.copyBytesFrom(new Uint16Array(memory), random.int(-1, 7), index(random))),
    coded(() => Buffer.from("a", random.pick(["nope", "", "HEX"]))),
    transcode(Buffer.from(random.string(6, "aé€")), "utf8", random.pick(["latin1", "ascii", "utf16le"])),
  ];
}

export function fillsAndCopies(random: Random) {
  const [source, target] = [bytes(random), bytes(random)];
  const range = () => [index(random), index(random)];
  return [
    coded(() => source.copy(target, index(random), ...range())),
    coded(() => source.compare(target, ...range(), ...range())),
    coded(() => Buffer.from(source).fill(random.pick([7, "ab€", target, true]), ...range())),
    coded(() => Buffer.from(source)[random.pick(["swap16", "swap32", "swap64"])]()),
    [
      source.slice(...range()),
      source.map((byte) => byte + 1),
      source.equals(target),
      Buffer.compare(source, target),
      target,
    ],
  ];
}

export function searches(random: Random) {
  const name = random.pick(["utf8", "latin1", "utf16le"] as const);
  const haystack = Buffer.from(random.string(14, "abé"), name);
  const text = random.string(3, "abé");
  const needle = random.pick([text, text, Buffer.from(text, name), 97, 353]);
  const from = name === "utf16le" ? 2 * random.int(-8, 16) : index(random);
  return [
    name,
    needle,
    from,
    haystack,
    haystack.indexOf(needle, from, name),
    haystack.lastIndexOf(needle, from, name),
    haystack.includes(needle),
  ];
}

const NUMBER_TYPES = ["Int", "UInt", "Uint"]
  .flatMap((sign) => [sign, `${sign}16`, `${sign}32`, `Big${sign}64`])
  .concat("Float", "Double")
  .flatMap((type) => [`${type}LE`, `${type}BE`])
  .concat("Int8", "UInt8");

export function readsAndWritesNumbers(random: Random) {
  const buffer = Buffer.from(random.bytes(random.pick([3, 12, 12])));
  return NUMBER_TYPES.map((type) => {
    const [offset, size] = [random.pick([random.int(0, 4), random.int(-1, 12), 0.5]), random.int(1, 7)];
    const number = random.pick([1, -1]) * Math.floor(2 ** (random.next() * random.pick([8, 34, 66])));
    const value = type.startsWith("Big") ? BigInt(number) : number;
    return [
      type,
      coded(() => buffer[`read${type}`](offset, size)),
      coded(() => buffer[`write${type}`](value, offset, size)),
      buffer.toString("hex"),
    ];
  });
}

export function decodesInPieces(random: Random) {
  const name = encoding(random);
  const decoder = new StringDecoder(name);
  const whole = random.bool() ? nearlyUtf8(random) : Buffer.from(random.string(12), random.pick(["utf8", "utf16le"]));
  const pieces = random.split(whole, 4).map((piece) => decoder.write(piece));
  return [decoder.encoding, pieces.join("") + decoder.end()];
}

export function keepsItsOldForms() {
  const copied = [];
  for (const key in Buffer) copied.push(key);
  const shared = Buffer.from("abc");
  shared.slice(1)[0] = 0;
  return [
    ["from", "alloc", "concat", "isBuffer"].map((key) => copied.includes(key)),
    [Buffer(2), new Buffer("é"), shared, shared.constructor === Buffer, shared instanceof Uint8Array, Buffer.name],
    Buffer.prototype.toString.call(new Uint8Array([104, 105])),
    shared.latin1Slice(0, 1),
  ];
}
