// How the client streams with a host whose every move the test decides.
import { Encoding, ErrorCode } from "../generated/tfaas/channel_pb.js";
import { costOf, WINDOW_COST } from "../sdk/channel/credit.js";
import { connect, type Client, type FetchOptions } from "../sdk/index.js";
import { failureOf } from "./support/failure.js";
import { echo, fakeHost, type FakeHost, type Received } from "./support/fake-host.js";
import { FORGED_MEASUREMENT, forgeEvidence, makeChain } from "./support/forged-evidence.js";
import { Sandbox } from "./support/sandbox.js";
import { collect, endless, valuesOf } from "./support/streams.js";
import { until } from "./support/until.js";

const sandbox = new Sandbox();
const PART = Buffer.alloc(32 * 1024);
let host: FakeHost;
let client: Client;

beforeEach(async () => {
  const chain = await makeChain();
  const serve = (received: Received) => nameOf(received) === "echo" && echo(received);
  host = await fakeHost({ attest: (binding) => forgeEvidence(binding, { chain }), serve });
  client = await connect({ host: host.address, insecureEmulated: true, measurements: [FORGED_MEASUREMENT] });
});
afterEach(async () => {
  await client.close();
  host.close();
});
afterAll(() => sandbox.dispose());

const nameOf = ({ frame: { request } }: Received) => request.case === "call" && request.value.functionId.split("/")[1];
const theCall = () => until(() => host.requests.find((received) => nameOf(received) === "f"));
const framesOf = (kind: string) => host.requests.filter(({ frame }) => frame.request.case === kind);
const costSent = () => framesOf("chunk").reduce((sum, { payload }) => sum + costOf(payload), 0);
/** Each side has then read all that the other had written, and the client's answer to that has arrived. */
const settle = async () => [await client.call("echo"), await client.call("echo")];

async function startStream(start = {}) {
  const call = await theCall();
  call.reply({ case: "streamStart", value: start });
  const send = (payload: Uint8Array | string) => {
    const encoding = typeof payload === "string" ? Encoding.JSON : Encoding.BYTES;
    call.reply({ case: "chunk", value: { encoding } }, Buffer.from(payload));
  };
  return { ...call, send };
}

describe("a streamed output", () => {
  it("earns credit only as it is read, and holds up no other call", async () => {
    const values = client.stream("f");
    const first = values.next();
    const { send } = await startStream();
    for (let index = 0; index < 8; index++) send(PART);
    await first;
    await settle();
    expect(framesOf("credit")).toEqual([]);
    for (let index = 1; index < 8; index++) await values.next();
    await settle();
    const costs = framesOf("credit").map(({ frame }) => (frame.request.value as { cost: number }).cost);
    expect(costs.reduce((sum, cost) => sum + cost)).toBe(8 * costOf(PART));
  });

  it.each<[string, (call: Received) => void]>([
    ["a failure", ({ reply }) => reply({ case: "failure", value: { code: ErrorCode.UNAVAILABLE, mayHaveRun: true } })],
    ["a lost connection", ({ socket }) => socket.end()],
  ])("gives the values before %s, and then throws", async (_, end) => {
    const seen: unknown[] = [];
    const failure = failureOf(collect(client.stream("f"), seen));
    const call = await startStream();
    ["1", "2"].forEach(call.send);
    end(call);
    expect(await failure).toMatchObject({ code: "UNAVAILABLE", mayHaveRun: true });
    expect(seen).toEqual([1, 2]);
  });

  it("is cancelled by return(), even while a read waits", async () => {
    const values = client.stream("f");
    const waiting = values.next();
    await startStream();
    await values.return();
    expect(await waiting).toEqual({ done: true, value: undefined });
    await until(() => host.kinds().includes("cancel"));
  });

  it("gives nothing more after its signal aborts, though values had arrived", async () => {
    const controller = new AbortController();
    const values = client.stream("f", 1, { signal: controller.signal });
    const first = values.next();
    ["1", "2"].forEach((await startStream()).send);
    await Promise.all([first, settle()]);
    controller.abort("enough");
    expect(await failureOf(values.next())).toMatchObject({ cause: "enough", mayHaveRun: true });
    await until(() => host.kinds().includes("cancel"));
  });

  it("stays under timeoutMs after it has started", async () => {
    const responding = client.fetch("f", "/", { timeoutMs: 500 });
    await startStream({ http: { status: 200 } });
    expect(await failureOf((await responding).text())).toMatchObject({ code: "TIMEOUT", mayHaveRun: true });
  });
});

describe("a streamed input", () => {
  it("is pulled only as credit comes back, and is closed when the call ends", async () => {
    const source = endless(PART);
    const output = client.call("f", source.values);
    const call = await theCall();
    await settle();
    const window = costSent();
    expect(window).toBeGreaterThanOrEqual(WINDOW_COST);
    expect(window - costOf(framesOf("chunk").at(-1)!.payload)).toBeLessThan(WINDOW_COST);
    expect(source.made * PART.length).toBeLessThan(2 * WINDOW_COST);

    call.reply({ case: "credit", value: { cost: window } });
    await settle();
    expect(costSent()).toBe(2 * window);
    call.reply({ case: "output", value: {} }, Buffer.from("7"));
    expect(await output).toBe(7);
    await until(() => source.isClosed);
  });

  it("shares one chunk among the small values of a tick", async () => {
    void client.call("f", valuesOf([1, Uint8Array.of(9), "a"])).catch(() => undefined);
    const { frame, payload } = await until(() => framesOf("chunk")[0]);
    expect(frame.request.value).toMatchObject({ isLast: true });
    expect(payload.toString("latin1")).toBe('\0\0\0\0\x011\x01\0\0\0\x01\x09\0\0\0\0\x03"a"');
  });

  it("cancels a ReadableStream that is waiting for its next value", async () => {
    const cancel = jest.fn();
    const output = client.call("f", new ReadableStream({ cancel }));
    echo(await theCall());
    await output;
    expect(cancel).toHaveBeenCalledTimes(1);
  });

  it.each<[string, () => unknown]>([
    ["disk on fire", () => Promise.reject(new Error("disk on fire"))],
    ["BigInt", () => 1n],
  ])("that fails is cancelled, and never ended: %s", async (cause, second) => {
    const input = (async function* () {
      yield 1;
      yield second();
    })();
    const error = await failureOf(client.call("f", input));
    expect(error).toMatchObject({ code: "BAD_INPUT", mayHaveRun: true, message: expect.stringContaining(cause) });
    await settle();
    expect(host.kinds()).toContain("cancel");
    expect(framesOf("chunk").filter(({ frame }) => (frame.request.value as { isLast: boolean }).isLast)).toEqual([]);
  });
});

describe("drops a host that", () => {
  const chunk = { case: "chunk", value: { encoding: Encoding.BYTES } } as const;
  const start = { case: "streamStart", value: {} } as const;

  it.each<[string, Parameters<Received["reply"]>[0][]]>([
    ["sent more of a stream than it had credit for", [start, ...Array(20).fill(chunk)]],
    ["gave credit for more of a stream than it was sent", [start, { case: "credit", value: { cost: 2 ** 30 } }]],
    ["sent a chunk outside a stream", [chunk]],
    ["started a stream out of turn", [start, start]],
  ])("%s", async (reason, replies) => {
    const values = client.stream("f", endless(PART).values);
    const first = values.next().catch(() => undefined);
    const bystander = failureOf(client.call("silent"));
    const call = await theCall();
    for (const reply of replies) call.reply(reply, reply === chunk ? PART : undefined);
    expect((await bystander).message).toContain(`broke the protocol: it ${reason}`);
    await first;
  });
});

describe("fetch", () => {
  it.each<[string, string, FetchOptions, string]>([
    ["BAD_INPUT", "users", {}, "must start with a slash"],
    ["BAD_INPUT", "/", { body: "x" }, "GET"],
    ["BAD_INPUT", "/", { body: valuesOf(["x"]) }, "GET"],
    ["BAD_INPUT", "/", { headers: { a: "b\r\nc: d" } }, "header"],
    ["TOO_LARGE", "/", { headers: { a: "b".repeat(65_536) } }, "64 KiB"],
  ])("fails with %s before it sends a bad request (%#)", async (code, path, init, cause) => {
    const error = await failureOf(client.fetch("f", path, init));
    expect(error).toMatchObject({ code, mayHaveRun: false, message: expect.stringContaining(cause) });
    expect(host.kinds()).not.toContain("call");
  });

  it.each([[undefined], [{ status: 101 }], [{ status: 200, headers: [{ name: "a b" }] }]])(
    "cancels a call whose response is malformed: %j",
    async (http) => {
      const failure = failureOf(client.fetch("f"));
      await startStream({ http });
      expect((await failure).message).toContain("malformed");
      await until(() => host.kinds().includes("cancel"));
    },
  );
});
