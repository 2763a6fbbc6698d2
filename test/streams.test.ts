// Async generators, and streams of values as input.
import { Readable } from "node:stream";
import { failureOf } from "./support/failure.js";
import { ECHO, useHost } from "./support/host.js";
import { JOURNAL, journalOf } from "./support/journal.js";
import { collect, endless, firstOf, gate, plateauOf, textOf, valuesOf } from "./support/streams.js";
import { postJson, useTransports } from "./support/transports.js";
import { until } from "./support/until.js";

const host = useHost({
  "echo.ts": ECHO,
  "teller.ts": `${JOURNAL}
    export const config = { public: true };
    export default async function* (input, ctx) {
      if (input.notesOf) return yield notesOf(input.notesOf);
      const notes = notesOf(input.id);
      try {
        for (const value of input.values ?? []) yield input.asBytes ? Uint8Array.from(value) : value;
        for (notes.made = 0; notes.made < input.fillers; notes.made++) yield "x".repeat(input.fillerBytes ?? 16384);
        if (input.thenFail) throw new Error("ran dry");
        if (input.thenWait) {
          while (!notesOf(input.id + "go").made && !ctx.signal.aborted) await sleep(5);
          yield "after the wait";
        }
        notes.wasFinished = true;
      } finally {
        notes.finally = { wasAborted: ctx.signal.aborted };
      }
    }`,
  "counter.ts": `export default function* (count) { for (let n = 0; n < count; n++) yield n; }`,
  "relay.ts": `export default async function* (values) { for await (const value of values) yield value; }`,
  "taker.ts": `${JOURNAL}
    export default async function (input) {
      if (input.notesOf) return notesOf(input.notesOf);
      const values = input[Symbol.asyncIterator]();
      const { id, take, thenWaitMs = 0 } = (await values.next()).value;
      let count = 0;
      try {
        while (count < take && !(await values.next()).done) notesOf(id).count = ++count;
        notesOf(id).ending = "clean";
      } catch {
        notesOf(id).ending = "broken";
      }
      await sleep(thenWaitMs);
      return count;
    }`,
});
const transports = useTransports(host);
const MANY = 1e6;

async function* join(...sources: AsyncIterable<unknown>[]): AsyncGenerator<unknown> {
  for (const source of sources) yield* source;
}

describe.each(transports.all)("a generator over $label", (transport) => {
  it("gives its values in order", async () => {
    const values = [1, "two\nlines \u{1F512}", { three: [null] }, null, ""];
    expect(await collect(transport.values("teller", { values }))).toEqual(values);
    expect(await collect(transport.values("teller", {}))).toEqual([]);
  });

  it("gives each value when it is made", async () => {
    const journal = journalOf(host, "teller");
    const values = transport.values("teller", { id: journal.id, values: ["a"], thenWait: true });
    expect((await values.next()).value).toBe("a");
    expect(await journal.read()).not.toHaveProperty("finally");
    await host.client.call("teller", { id: `${journal.id}go`, fillers: 1 });
    expect(await collect(values)).toEqual(["after the wait"]);
  });

  it("sees ctx.signal abort, and runs its finally, when the caller leaves", async () => {
    const journal = journalOf(host, "teller");
    expect(await firstOf(transport.values("teller", { id: journal.id, values: ["a"], thenWait: true }))).toBe("a");
    expect(await journal.once("finally")).toEqual({ made: 0, finally: { wasAborted: true } });
  });

  it("pauses for a slow reader while other calls go on, and can be left there", async () => {
    const journal = journalOf(host, "teller");
    const values = transport.values("teller", { id: journal.id, fillers: MANY });
    const made = async () => (await journal.read())["made"] as number;
    await values.next();
    const paused = await plateauOf(made);
    // Over HTTP/1.1 the kernel's buffers hold some megabytes.
    expect(paused * 16_384).toBeLessThan(32e6);
    expect(await collect(transport.values("teller", { values: [1] }))).toEqual([1]);

    for (let read = 0; read < paused + 100; read++) await values.next();
    expect(await made()).toBeGreaterThan(paused);
    await values.return();
    expect(await journal.once("finally")).toMatchObject({ finally: { wasAborted: true } });
  });

  it("that fails in mid-stream never looks finished", async () => {
    const error = await failureOf(collect(transport.values("teller", { values: [1, 2], thenFail: true })));
    expect(error.message).toMatch(/ran dry|aborted|NGHTTP2_INTERNAL_ERROR|reset/);
    expect(await collect(transport.values("teller", { values: [3] }))).toEqual([3]);
  });
});

describe.each(transports.https)("over $label", (transport) => {
  const tell = (input: unknown) => transport.send("teller", "", postJson(input));

  it("values are NDJSON", async () => {
    const { headers, body } = await tell({ values: [1, { a: "b" }] });
    expect(headers["content-type"]).toMatch(/^application\/x-ndjson/);
    expect(await textOf(body)).toBe('1\n{"a":"b"}\n');
  });

  it("bytes are raw, and an empty value does not end them", async () => {
    const { headers, body } = await tell({ values: [[104], [], [105, 10]], asBytes: true });
    expect([headers["content-type"], await textOf(body)]).toEqual(["application/octet-stream", "hi\n"]);
  });
});

describe("client.stream", () => {
  it("gives a plain output as one value, even an array", async () => {
    expect(await collect(host.client.stream("echo", [1, 2]))).toEqual([[1, 2]]);
  });

  it("gives the values before a failure, and then the error with its source's stack", async () => {
    const seen: unknown[] = [];
    const error = await failureOf(collect(host.client.stream("teller", { values: [1, 2], thenFail: true }), seen));
    expect(seen).toEqual([1, 2]);
    expect(error).toMatchObject({ code: "FUNCTION_ERROR", mayHaveRun: true, requestId: expect.stringMatching(/./) });
    expect(error.message).toMatch(/ran dry[^]*teller\.ts:\d+/);
  });

  it("cancels the call when its signal aborts", async () => {
    const journal = journalOf(host, "teller");
    const controller = new AbortController();
    const values = host.client.stream("teller", { id: journal.id, values: [1], thenWait: true }, controller);
    await values.next();
    const failure = failureOf(values.next());
    controller.abort("enough");
    expect(await failure).toMatchObject({ code: "UNAVAILABLE", cause: "enough" });
    expect(await journal.once("finally")).toMatchObject({ finally: { wasAborted: true } });
  });

  it("keeps fifty streams on one connection apart", async () => {
    const inputs = Array.from({ length: 50 }, (_, stream) => Array.from({ length: 100 }, (_, at) => [stream, at]));
    const outputs = inputs.map((input) => collect(host.client.stream("relay", valuesOf(input))));
    expect(await Promise.all(outputs)).toEqual(inputs);
  });
});

describe("a generator's values are collected", () => {
  it("by call, up to 32 MiB", async () => {
    expect(await host.client.call("teller", { values: [1, [2]] })).toEqual([1, [2]]);
    expect(await host.client.call("teller", {})).toEqual([]);
    const journal = journalOf(host, "teller");
    const error = await failureOf(host.client.call("teller", { id: journal.id, fillers: MANY, fillerBytes: 2 ** 20 }));
    expect(error).toMatchObject({ code: "TOO_LARGE", message: expect.stringContaining("client.stream") });
    expect((await journal.once("finally"))["made"]).toBeLessThan(40);
  });

  it("by invoke", async () => {
    const { value } = await host.sandbox.json(["invoke", "teller", "--data", '{"values":[[0,255]],"asBytes":true}']);
    expect(value).toEqual([{ base64: "AP8=" }]);
  });
});

describe("a streamed input", () => {
  const large = Uint8Array.from({ length: 700_001 }, (_, index) => index % 251);
  const values = [1, "Zoë", new Uint8Array(), { a: null }, large, "é".repeat(100_000), Uint8Array.of(0)];
  const comparable = (list: unknown) =>
    (list as unknown[]).map((value) =>
      ArrayBuffer.isView(value) ? `<${Buffer.from(value.buffer).toString("hex")}>` : value,
    );

  it.each<[string, () => unknown]>([
    ["an async generator", () => valuesOf(values)],
    ["a ReadableStream", () => Readable.toWeb(Readable.from(values))],
    ["a Readable", () => Readable.from(values)],
  ])("carries JSON and bytes of any size from %s", async (_, make) => {
    expect(comparable(await host.client.call("relay", make()))).toEqual(comparable(values));
  });

  it("may be empty", async () => {
    expect(await host.client.call("relay", valuesOf([]))).toEqual([]);
  });

  it("goes in while the output comes out", async () => {
    let answered = gate();
    async function* ask() {
      for (const question of [1, 2, 3]) {
        answered = gate();
        yield question;
        await answered.opened;
      }
    }
    const answers = [];
    for await (const answer of host.client.stream("relay", ask())) {
      answers.push(answer);
      answered.open();
    }
    expect(answers).toEqual([1, 2, 3]);
  });

  it("pauses for a function that does not read, and is closed when that replies", async () => {
    const source = endless(new Uint8Array(16_384));
    const output = host.client.call("taker", join(valuesOf([{ take: 3, thenWaitMs: 400 }]), source.values));
    await until(() => source.made > 0);
    expect(await host.client.call("echo", "meanwhile")).toBe("meanwhile");
    expect(await output).toBe(3);
    expect(source.made * 16_384).toBeLessThan(2 ** 20);
    await until(() => source.isClosed);
  });

  it("that breaks off is an error in the function, not an end", async () => {
    const journal = journalOf(host, "taker");
    async function* breakOff() {
      yield* [{ id: journal.id, take: MANY }, 1];
      await journal.once("count");
      throw new Error("disk on fire");
    }
    expect((await failureOf(host.client.call("taker", breakOff()))).code).toBe("BAD_INPUT");
    expect(await journal.once("ending")).toEqual({ count: 1, ending: "broken" });
  });
});

it("streams the values of a generator that is not async", async () => {
  expect(await host.client.call("counter", 3)).toEqual([0, 1, 2]);
});
