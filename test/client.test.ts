// How the client behaves towards a host whose every move the test decides.
import { createServer } from "node:net";
import { join } from "node:path";
import { createServer as createTlsServer } from "node:tls";
import { connect, TfaasError, type Client } from "../sdk/index.js";
import { packageRoot } from "../shared/package-root.js";
import { tlsIdentity } from "./support/certificates.js";
import { failureOf } from "./support/failure.js";
import { echo, fakeHost, lengths, type FakeHost, type Received } from "./support/fake-host.js";
import { FORGED_MEASUREMENT, forgeEvidence, makeChain, type Forgery } from "./support/forged-evidence.js";
import { listen } from "./support/loopback.js";
import { Sandbox } from "./support/sandbox.js";
import { until } from "./support/until.js";

const sandbox = new Sandbox();
const trust = { insecureEmulated: true, measurements: [FORGED_MEASUREMENT] };
const ignore = () => undefined;
let forgery: Forgery;
let serve: (request: Received) => void;
let host: FakeHost;
let client: Client;

beforeEach(async () => {
  forgery = { chain: await makeChain() };
  serve = echo;
  host = await fakeHost({ attest: (binding) => forgeEvidence(binding, forgery), serve: (request) => serve(request) });
  client = await connect({ host: host.address, ...trust });
});
afterEach(async () => {
  await client.close();
  host.close();
});
afterAll(() => sandbox.dispose());

async function loseConnectionDuringCall(): Promise<TfaasError> {
  serve = ({ socket }) => socket.destroy();
  return failureOf(client.call("f")).finally(() => (serve = echo));
}

describe("calls in flight", () => {
  it("leave in one write when made in one tick", async () => {
    const readsBefore = host.reads.length;
    await Promise.all(Array.from({ length: 100 }, (_, index) => client.call("f", index)));
    expect(host.reads.length - readsBefore).toBe(1);
  });

  it("get their own replies, in whatever order those come", async () => {
    const held: Received[] = [];
    serve = (request) => held.push(request) === 3 && held.reverse().forEach(echo);
    expect(await Promise.all([1, 2, 3].map((input) => client.call("f", input)))).toEqual([1, 2, 3]);
  });

  it("fail when the client closes, as do later ones", async () => {
    serve = ignore;
    const failure = failureOf(client.call("f"));
    await until(() => host.kinds().includes("call"));
    await client.close();
    expect(await failure).toMatchObject({ code: "UNAVAILABLE", mayHaveRun: true });
    expect(await failureOf(client.call("f"))).toMatchObject({ code: "UNAVAILABLE", mayHaveRun: false });
    expect(host.kinds()).toEqual(["attest", "authenticate", "call"]);
  });

  it("fail when the host announces a frame past the limit", async () => {
    serve = ({ socket }) => socket.write(lengths(4, 0xffff_ffff));
    await expect(client.call("f")).rejects.toThrow("broke the protocol");
  });
});

describe("a lost connection", () => {
  it("fails a call that may have run, never repeats it, and attests again for the next", async () => {
    const error = await loseConnectionDuringCall();
    expect(error).toBeInstanceOf(TfaasError);
    expect(error).toMatchObject({ code: "UNAVAILABLE", mayHaveRun: true });
    expect(await client.call("f", "next")).toBe("next");
    expect(host.kinds()).toEqual(["attest", "authenticate", "call", "attest", "authenticate", "call"]);
  });

  it("repeats a request that only reads", async () => {
    serve = ({ socket }) => {
      serve = ({ reply }) => reply({ case: "functionList", value: {} });
      socket.destroy();
    };
    expect(await client.list()).toEqual([]);
  });

  it.each<[string, () => Promise<Partial<Forgery>>]>([
    ["another realm", async () => ({ claims: { realm: "2".repeat(32) } })],
    ["the same realm's id under another root", async () => ({ chain: await makeChain() })],
  ])("is not replaced by one to %s", async (_, change) => {
    await loseConnectionDuringCall();
    Object.assign(forgery, await change());
    expect(await failureOf(client.call("f"))).toMatchObject({ code: "ATTESTATION_FAILED", mayHaveRun: false });
    await host.quiet();
    expect(host.kinds().slice(3)).toEqual(["attest"]);
  });

  it("is given up on when the host stays away", async () => {
    await loseConnectionDuringCall();
    host.close();
    expect(await failureOf(client.call("f"))).toMatchObject({ code: "UNAVAILABLE", mayHaveRun: false });
  });
});

describe("giving up a call", () => {
  it("after timeoutMs tells the enclave, and ignores its late reply", async () => {
    serve = ignore;
    const error = await failureOf(client.call("f", "late", { timeoutMs: 20 }));
    expect(error).toMatchObject({ code: "TIMEOUT", mayHaveRun: true });
    await until(() => host.kinds().includes("cancel"));
    const [call, cancel] = host.requests.slice(2);
    expect(cancel.frame.id).toBe(call.frame.id);
    echo(call);
    serve = echo;
    expect(await client.call("f", "next")).toBe("next");
  });

  it("before it has left sends nothing", async () => {
    const controller = new AbortController();
    const calls = Array.from({ length: 20 }, () => failureOf(client.call("f", 1, { signal: controller.signal })));
    controller.abort("enough");
    calls.push(failureOf(client.call("f", 1, { signal: controller.signal })));
    for (const error of await Promise.all(calls)) expect(error).toMatchObject({ mayHaveRun: false, cause: "enough" });
    await client.call("f", 2);
    expect(host.kinds().slice(2)).toEqual(["call"]);
  });
});

describe("bad input", () => {
  const circular: unknown[] = [];
  circular.push(circular);

  it.each<[string, Parameters<Client["call"]>]>([
    ["not a function's name", ["Score.ts"]],
    ["circular", ["f", circular]],
    ["BigInt", ["f", 1n as unknown]],
    ["ArrayBuffer", ["f", new ArrayBuffer(1)]],
    ["not a hash", ["f", 1, { hash: "sha256:12" }]],
    ["timeoutMs", ["f", 1, { timeoutMs: -1 }]],
    ["another provider's function", [`${"f".repeat(32)}/f`, 1]],
  ])("is refused before it is sent: %s", async (cause, args) => {
    const error = await failureOf(client.call(...args));
    expect(error).toMatchObject({ code: "BAD_INPUT", mayHaveRun: false, message: expect.stringContaining(cause) });
    expect(host.kinds()).not.toContain("call");
  });

  it("does not include another provider's function with a hash, or with any", async () => {
    const run = client.function(`${"f".repeat(32)}/f`, { hash: `sha256:${"0a".repeat(32)}` });
    expect([await run(1, { hash: undefined }), await run(2, { hash: "any" })]).toEqual([1, 2]);
    const pins = host.requests.flatMap(({ frame: { request } }) =>
      request.case === "call" ? [request.value.hash] : [],
    );
    expect(pins.map((hash) => hash.length)).toEqual([32, 0]);
  });

  it.each([
    [{ measurement: FORGED_MEASUREMENT }, 'no option "measurement"'],
    [{ measurements: [] }, "at least one"],
    [{ key: "tfaas-key-9.x" }, "not a key"],
  ])("to connect() is refused: %j", async (options, cause) => {
    await expect(connect({ host: host.address, ...options })).rejects.toThrow(cause);
  });
});

describe("connect()", () => {
  it("says so when a server is not a tfaas host", async () => {
    const plain = createServer((socket) => socket.end("HTTP/1.1 400 Bad Request\r\n\r\n"));
    for (const server of [plain, createTlsServer(await tlsIdentity())]) {
      const { address, close } = await listen(server);
      await expect(connect({ host: address }).finally(close)).rejects.toThrow("does not speak tfaas/1");
    }
  });

  it("gives a client that keeps Node alive during a call, and not after", async () => {
    serve = (request) => setTimeout(() => echo(request), 100);
    const script = `require(${JSON.stringify(join(packageRoot, "dist/sdk/index.js"))})
      .connect(${JSON.stringify({ host: host.address, ...trust })})
      .then((client) => client.call("f", "done", { timeoutMs: 600_000 }))
      .then(console.log)`;
    expect(await sandbox.run(process.execPath, ["-e", script])).toEqual({ status: 0, stdout: "done\n", stderr: "" });
  });
});

it("refuses a misspelt option of a call, rather than drop its pin", async () => {
  const misspelt = { hsah: `sha256:${"0".repeat(64)}` };
  const refusal = { code: "BAD_INPUT", message: expect.stringContaining('no option "hsah"') };
  await expect(client.call("echo", 1, misspelt)).rejects.toMatchObject(refusal);
  await expect(client.function("echo", misspelt)(1)).rejects.toMatchObject(refusal);
  expect(() => client.stream("echo", 1, misspelt)).toThrow("hsah");
});
