import { attempt, type Random } from "../../support/probe.js";

const encoder = new TextEncoder();

function damaged(random: Random): Uint8Array {
  const bytes = encoder.encode(random.pick(["", "\ufeff", "\ufffd"]) + random.string(12));
  return random.bool() ? bytes : bytes.map((byte) => (random.bool(0.1) ? random.int(0x80, 0xff) : byte));
}

export function encoding(random: Random) {
  const [text, room] = [random.string(12), new Uint8Array(random.int(0, 30))];
  return [encoder.encode(text), encoder.encodeInto(text, room), room];
}

export function decodingInChunks(random: Random) {
  const decoder = new TextDecoder("utf-8", { fatal: random.bool(), ignoreBOM: random.bool() });
  const bytes = damaged(random);
  const inChunks = () =>
    random
      .split(bytes, 3)
      .map((chunk) => decoder.decode(chunk, { stream: true }))
      .join("") + decoder.decode();
  return [attempt(() => decoder.decode(bytes)), attempt(inChunks)];
}

export function legacyEncodings(random: Random) {
  const decoder = new TextDecoder(
    random.pick(["latin1", " ISO-8859-2\n", "koi8-r", "cp1251", "mac", "utf-16be", "utf-7"]),
  );
  return [decoder.encoding, decoder.decode(random.bytes(20).map((byte) => byte & 0xd7))];
}

export async function textStreams(random: Random) {
  const bytes = ReadableStream.from(random.split(random.string(30), 3)).pipeThrough(new TextEncoderStream());
  return (await Array.fromAsync(bytes.pipeThrough(new TextDecoderStream()))).join("");
}

export function base64(random: Random) {
  const binary = String.fromCharCode(...random.bytes(random.int(0, 20)));
  return [
    btoa(binary),
    atob(btoa(binary)),
    attempt(() => btoa(random.string(2))),
    attempt(() => atob(random.string(7, "AQz9+/= \n-"))),
  ];
}

export function intl(random: Random) {
  const locale = random.pick(["de", "ja", "ar-EG", "hi", "th", "pt-BR", "sw", "zh-Hant", undefined]);
  const timeZone = random.pick(["Asia/Kolkata", "America/Sao_Paulo", undefined]);
  const number = random.int(0, 2e9);
  return [
    new Intl.DateTimeFormat(locale, { dateStyle: "full", timeStyle: "long", timeZone }).format(number * 1000),
    new Intl.NumberFormat(locale, { style: "currency", currency: "EUR" }).format(number),
    new Intl.RelativeTimeFormat(locale).format(-number % 9, "day"),
    new Intl.DisplayNames(locale, { type: "region" }).of("CH"),
    [..."zäaÅ字"].sort(new Intl.Collator(locale).compare),
    Array.from(
      new Intl.Segmenter(locale, { granularity: "word" }).segment("今日は晴れ สวัสดีครับ"),
      ({ segment }) => segment,
    ),
    Object.getOwnPropertyNames(Intl).filter((name) => !name.startsWith("v8")),
  ];
}
