// What Node cannot be asked about: limits, hostile input, and the places where a function differs from a process.
import { brotliCompressSync, constants, gzipSync } from "node:zlib";
import { failureOf } from "../support/failure.js";
import { useHost } from "../support/host.js";

const RUNNER = `import zlib from "node:zlib";
export const config = { memoryMb: 32, cpuMs: CPU_MS };
const AsyncFunction = (async () => {}).constructor;
const nameOf = (action) => { try { action(); return "ok"; } catch (error) { return error.name; } };
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
export default ([code, input]) => AsyncFunction("zlib", "nameOf", "sleep", "input", code)(zlib, nameOf, sleep, input);`;

const host = useHost({ "run.js": RUNNER.replace("CPU_MS", "20000"), "hurry.js": RUNNER.replace("CPU_MS", "200") });
const run = (code: string, input?: unknown) => host.client.call("run", [code, input]);

describe("compression", () => {
  const zeros = Buffer.alloc(96 << 20);
  const fast = { params: { [constants.BROTLI_PARAM_QUALITY]: 2 } };
  const bombs = {
    gzip: gzipSync(zeros).toString("base64"),
    brotli: brotliCompressSync(zeros, fast).toString("base64"),
  };

  it.each(["gzip", "brotli"] as const)("expands a %s bomb no faster than it is read", async (format) => {
    const code = `const { readable, writable } = new DecompressionStream("${format}");
      const writer = writable.getWriter();
      writer.write(Uint8Array.fromBase64(input)), writer.close();
      await sleep(5);
      let total = 0;
      for await (const chunk of readable) total += chunk.length;
      return total;`;
    expect(await run(code, bombs[format])).toBe(zeros.length);
  });

  it("does the same in Node's streams", async () => {
    const code = `const stream = zlib.createGunzip().end(Uint8Array.fromBase64(input));
      await sleep(5);
      let total = 0;
      for await (const chunk of stream) total += chunk.length;
      return total;`;
    expect(await run(code, bombs.gzip)).toBe(zeros.length);
  });

  it("fails a waiting write when the reader cancels", async () => {
    const code = `const { readable, writable } = new DecompressionStream("gzip");
      const written = writable.getWriter().write(Uint8Array.fromBase64(input)).catch((reason) => reason);
      await sleep(1);
      await readable.cancel("enough");
      return written;`;
    expect(await run(code, bombs.gzip)).toBe("enough");
  });

  it.each([
    ["a bomb expanded at once", "zlib.gunzipSync(Uint8Array.fromBase64(input))", bombs.gzip],
    ["open codecs", `for (const kept = []; ; ) kept.push(new CompressionStream("gzip"))`, ""],
    [
      "codecs that grow",
      `for (let i = 0, kept = []; i < 40; i++) {
        kept.push(new DecompressionStream("brotli"));
        kept[i].writable.getWriter().write(Uint8Array.fromBase64(input));
        await kept[i].readable.getReader().read();
      }`,
      bombs.brotli,
    ],
  ])("counts %s against the function's memory", async (_, code, input) => {
    expect(await failureOf(run(code, input))).toMatchObject({ code: "MEMORY_LIMIT" });
  });

  it("takes input that is longer than one step", async () => {
    const code = `const bytes = Uint8Array.from({ length: 1 << 20 }, (_, index) => Math.imul(index, index) >>> 11);
      const brotli = zlib.brotliCompressSync(bytes, { params: { [zlib.constants.BROTLI_PARAM_QUALITY]: 4 } });
      return [zlib.gunzipSync(zlib.gzipSync(bytes, { level: 0 })), zlib.brotliDecompressSync(brotli)].map((back) => back.equals(bytes));`;
    expect(await run(code)).toEqual([true, true]);
  });

  it("can be inherited from, and driven through Node's private calls, as pngjs does", async () => {
    const code = `const inflate = Object.create(zlib.Inflate.prototype), packed = zlib.deflateSync("abcdefgh");
      zlib.Inflate.call(inflate, {});
      const output = inflate._outBuffer;
      const left = inflate._handle.writeSync(zlib.Z_FINISH, packed, 0, packed.length, output, 2, 10);
      return [left, output.toString("latin1", 2, 10)];`;
    expect(await run(code)).toEqual([[0, 2], "abcdefgh"]);
  });

  it("frees the codecs that are done with", async () => {
    expect(await run(`for (let i = 0; i < 500; i++) zlib.gzipSync("a"); return "done";`)).toBe("done");
  });

  it("survives any order of calls, and any numbers", async () => {
    const code = `const names = new Set(), odd = [-1, 0, 1, 2, 3, 4, 5, 6, 9, 24, 30, 2 ** 32, 0.5, NaN, "1"];
      let seed = 1;
      const pick = (items) => items[(seed = (seed * 48271) % 2147483647) % items.length];
      for (let round = 0; round < 300; round++) {
        const params = { 1: pick([0, 1, 2, 5]), 2: pick([0, 10, 16]), [pick([0, 3, 4, 5, 6, 7, 8])]: pick(odd.slice(0, -1)) };
        const { _handle: engine } = zlib[pick(["createGzip", "createInflateRaw", "createBrotliCompress", "createBrotliDecompress"])]({ params });
        const bytes = () => Uint8Array.from({ length: pick([0, 1, 300]) }, () => pick(odd));
        for (let step = 0; step < 12; step++) {
          const use = () => engine.codec.process(bytes(), pick(odd), pick(odd)).next();
          names.add(nameOf(pick([use, use, use, () => engine.codec.tune(pick(odd), pick(odd)), () => step > 9 && engine.close()])));
        }
      }
      return [...names].sort();`;
    expect(await run(code)).toEqual(["Error", "RangeError", "TypeError", "ok"]);
  });
});

describe("URL patterns", () => {
  it("stops one that backtracks for ever", async () => {
    const code = `new URLPattern({ pathname: "/((?:a+)+b)" }).test({ pathname: "/" + "a".repeat(60) })`;
    expect(await failureOf(host.client.call("hurry", [code]))).toMatchObject({ code: "CPU_LIMIT" });
  });

  it("refuses one that is too long, and survives nonsense", async () => {
    const code = `const names = new Set(), pieces = [..."(){}[]:*?+\\\\\\\\/#@.aé😀\\\\0", "://", "https", "(?", "::"];
      let seed = 1;
      const next = (count) => (seed = (seed * 48271) % 2147483647) % count;
      for (let round = 0; round < input; round++) {
        const text = Array.from({ length: next(9) }, () => pieces[next(pieces.length)]).join("");
        const part = ["protocol", "hostname", "port", "pathname", "search", "baseURL"][next(6)];
        names.add(nameOf(() => new URLPattern(text, "https://a.example").exec({ [part]: text })));
        names.add(nameOf(() => new URLPattern({ [part]: text }).exec(text)));
      }
      return [[...names].sort(), nameOf(() => new URLPattern({ pathname: "a".repeat(20000) }))];`;
    expect(await run(code, 3000)).toEqual([["TypeError", "ok"], "TypeError"]);
  });
});

describe("structuredClone", () => {
  it("survives values that change or nest while they are copied", async () => {
    const code = `let deep = [];
      for (let i = 0; i < 1e5; i++) deep = [deep];
      const [gone, shrunk] = [new ArrayBuffer(8), new ArrayBuffer(64, { maxByteLength: 64 })];
      return [
        nameOf(() => structuredClone(deep)),
        nameOf(() => structuredClone([gone, { get a() { gone.transfer(); } }], { transfer: [gone] })),
        nameOf(() => structuredClone([new Uint8Array(shrunk, 32, 32), { get a() { shrunk.resize(0); } }], { transfer: [shrunk] })),
        nameOf(() => structuredClone(0, { transfer: [new WebAssembly.Memory({ initial: 1 }).buffer] })),
        nameOf(() => structuredClone(new Proxy({}, {}))),
      ];`;
    expect(await run(code)).toEqual(["RangeError", "TypeError", "Error", "TypeError", "DataCloneError"]);
  });

  it("shares what is shared, and copies a compiled module", async () => {
    const code = `const growable = new SharedArrayBuffer(8, { maxByteLength: 64 });
      const memory = new WebAssembly.Memory({ initial: 1, maximum: 2, shared: true });
      const module = new WebAssembly.Module(Uint8Array.fromHex("0061736d01000000"));
      const copy = structuredClone({ view: new Uint8Array(growable), memory, module });
      growable.grow(16), memory.grow(1), copy.view[12] = 7;
      return [new Uint8Array(growable)[12], copy.memory.buffer.byteLength, copy.module instanceof WebAssembly.Module];`;
    expect(await run(code)).toEqual([7, 131072, true]);
  });

  it("counts what it writes against the function's memory", async () => {
    const code = `structuredClone(Array(1000).fill("a".repeat(1e6)))`;
    expect(await failureOf(run(code))).toMatchObject({ code: "MEMORY_LIMIT" });
  });
});

it("decodes the encodings of East Asia, across chunks", async () => {
  const samples = {
    shift_jis: "93fa967b",
    "euc-jp": "c6fccbdc",
    "iso-2022-jp": "1b2442467c4b5c1b2842",
    gbk: "c8d5b1be",
    big5: "a4e9a5bb",
    "euc-kr": "eceddce2",
  };
  const code = `return Object.entries(input).map(([label, hex]) => {
    const decoder = new TextDecoder(label, { fatal: true });
    return [...Uint8Array.fromHex(hex)].map((byte) => decoder.decode(Uint8Array.of(byte), { stream: true })).join("");
  });`;
  expect(await run(code, samples)).toEqual(Object.keys(samples).map(() => "日本"));
});

describe("the global object", () => {
  it("fails the call with an error that a listener throws, unless that is handled", async () => {
    const code = `const target = new EventTarget();
      target.addEventListener("a", () => { throw new Error("from a listener"); });
      globalThis.onerror = (message) => input && message.includes("from a listener");
      target.dispatchEvent(new Event("a"));
      return "went on";`;
    expect(await run(code, true)).toBe("went on");
    expect((await failureOf(run(code, false))).message).toContain("from a listener");
  });

  it("tells listeners of what timers throw and of rejections, and lets them save the call", async () => {
    const code = `const seen = [], listening = new AbortController();
      for (const type of ["error", "unhandledrejection", "rejectionhandled"]) {
        const listener = (event) => (seen.push(type + " " + (event.error ?? event.reason)), event.preventDefault());
        addEventListener(type, listener, listening);
      }
      queueMicrotask(() => { throw "microtask"; });
      setTimeout(() => { throw "timer"; });
      const rejected = Promise.reject("promise");
      await sleep(2);
      rejected.catch(() => {});
      await sleep(1);
      listening.abort();
      return seen;`;
    const expected = ["error microtask", "unhandledrejection promise", "error timer", "rejectionhandled promise"];
    expect(await run(code)).toEqual(expected);
  });

  it("has a clock that moves only while the function waits", async () => {
    const code = `const start = performance.now(), signal = AbortSignal.timeout(5);
      for (let i = 0; i < 1e7; i++);
      const busy = performance.now() - start;
      await new Promise((resolve) => (signal.onabort = resolve));
      return [start > 0, busy, performance.now() - start >= 5, performance.timeOrigin + performance.now() - Date.now(), signal.reason.name];`;
    expect(await run(code)).toEqual([true, 0, true, 0, "TimeoutError"]);
  });

  it("has every method of the Console standard, and names the runtime", async () => {
    const methods = `assert clear count countReset debug dir dirxml error group groupCollapsed groupEnd info log
      table time timeEnd timeLog trace warn`.split(/\s+/);
    const code = `return [input.filter((name) => nameOf(() => console[name]("a")) !== "ok"), navigator.userAgent]`;
    expect(await run(code, methods)).toEqual([[], "tfaas"]);
  });
});
