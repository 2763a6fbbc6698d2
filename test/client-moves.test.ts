// How the client moves to a new connection, against a host whose every move the test decides.
import timers from "node:timers/promises";
import { connect, type Client } from "../sdk/index.js";
import { failureOf } from "./support/failure.js";
import { echo, encodeReply, fakeHost, type FakeHost, type Received } from "./support/fake-host.js";
import { FORGED_MEASUREMENT, forgeEvidence, makeChain } from "./support/forged-evidence.js";
import { Sandbox } from "./support/sandbox.js";
import { until } from "./support/until.js";

const MISDIRECTED = { case: "failure", value: { message: "The enclave is stopping.", isMisdirected: true } } as const;
const GO_AWAY = encodeReply(0, { case: "goAway", value: {} });
const sandbox = new Sandbox();
let serve: (request: Received) => unknown;
let host: FakeHost;
let client: Client;

beforeEach(async () => {
  const forgery = { chain: await makeChain() };
  serve = echo;
  host = await fakeHost({ attest: (binding) => forgeEvidence(binding, forgery), serve: (request) => serve(request) });
  client = await connect({ host: host.address, insecureEmulated: true, measurements: [FORGED_MEASUREMENT] });
});
afterEach(async () => {
  jest.restoreAllMocks();
  await client.close();
  host.close();
});
afterAll(() => sandbox.dispose());

const firstSocket = () => host.requests[0].socket;
const count = (kind: string) => host.kinds().filter((other) => other === kind).length;

describe("after GoAway", () => {
  /** Leaves one call in flight on a connection that the client knows to be going away. */
  async function goAwayDuringCall() {
    const held: Received[] = [];
    serve = (request) => held.push(request);
    const calls = [client.call("f", "old"), client.call("f", "marker")];
    await until(() => held.length === 2);
    serve = echo;
    firstSocket().write(GO_AWAY);
    echo(held[1]);
    await calls[1];
    return { call: calls[0], request: held[0] };
  }

  it("a call in flight finishes on the old connection, and a new one goes on a new, attested one", async () => {
    const { call, request } = await goAwayDuringCall();
    expect(await client.call("f", "new")).toBe("new");
    expect(host.kinds().slice(4)).toEqual(["attest", "authenticate", "call"]);
    expect(firstSocket().destroyed).toBe(false);
    echo(request);
    expect(await call).toBe("old");
    await until(() => firstSocket().destroyed);
  });

  it("close() ends the old connection too", async () => {
    const failure = failureOf((await goAwayDuringCall()).call);
    await client.call("f", "new");
    await client.close();
    expect(await failure).toMatchObject({ code: "UNAVAILABLE", mayHaveRun: true });
    await host.quiet();
  });

  it("a call that is then lost is not repeated", async () => {
    const { call } = await goAwayDuringCall();
    firstSocket().destroy();
    expect(await failureOf(call)).toMatchObject({ code: "UNAVAILABLE", mayHaveRun: true });
    expect(count("call")).toBe(2);
  });
});

describe("a misdirected request", () => {
  it("is sent again on a new connection", async () => {
    serve = (request) => (request.socket === firstSocket() ? request.reply(MISDIRECTED) : echo(request));
    expect(await Promise.all([1, 2, 3].map((input) => client.call("f", input)))).toEqual([1, 2, 3]);
    expect([count("attest"), count("call")]).toEqual([2, 6]);
  });

  it("is sent again with all of its streamed input", async () => {
    const parts: Buffer[] = [];
    let oldBytes = 0;
    serve = ({ frame: { request }, payload, socket, reply }) => {
      if (request.case !== "chunk") return;
      if (socket === firstSocket()) return (oldBytes += payload.length) > 100_000 && reply(MISDIRECTED);
      parts.push(payload);
      reply(request.value.isLast ? { case: "output", value: {} } : { case: "credit", value: { cost: payload.length } });
    };
    const bytes = Buffer.from(Array.from({ length: 600_000 }, (_, index) => index % 251));
    await client.call("f", new Blob([bytes]).stream().pipeThrough(new TransformStream()));
    expect(Buffer.concat(parts).subarray(5).equals(bytes)).toBe(true);
  });

  it("is given up on in the end, as one that did not run, and its input is closed", async () => {
    serve = ({ frame, reply }) => frame.request.case === "call" && reply(MISDIRECTED);
    const cancel = jest.fn();
    // Its pauses add up to half a minute.
    const hurried = jest.spyOn(timers, "setTimeout").mockResolvedValue(undefined);
    const error = await failureOf(client.call("f", new ReadableStream({ cancel }))).finally(() =>
      hurried.mockRestore(),
    );
    expect(error).toMatchObject({ code: "UNAVAILABLE", mayHaveRun: false, message: "The enclave is stopping." });
    expect(count("call")).toBe(34);
    expect(cancel).toHaveBeenCalled();
  });

  it("is not repeated once its output has begun", async () => {
    serve = ({ reply }) => [reply({ case: "streamStart", value: {} }), reply(MISDIRECTED)];
    expect(await failureOf(client.call("f"))).toMatchObject({ mayHaveRun: true });
    expect(count("call")).toBe(1);
  });
});

describe("an idle connection", () => {
  it("that the enclave closes just as a call leaves fails no call", async () => {
    firstSocket().end(Buffer.concat([GO_AWAY, encodeReply(0, MISDIRECTED)]));
    serve = (request) => request.socket !== firstSocket() && echo(request);
    expect(await client.call("f", "raced")).toBe("raced");
    expect(count("attest")).toBe(2);
  });

  it("is not used again after a minute", async () => {
    jest.spyOn(Date, "now").mockReturnValue(Date.now() + 61_000);
    expect(await client.call("f", "later")).toBe("later");
    expect(host.kinds().slice(2)).toEqual(["attest", "authenticate", "call"]);
    await until(() => firstSocket().destroyed);
  });
});
