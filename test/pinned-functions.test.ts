// Which calls a client makes, for the hashes that its lock lists.
import { ErrorCode, type Call } from "../generated/tfaas/channel_pb.js";
import { loadProviderKey } from "../sdk/home/key-file.js";
import { connect, type Client } from "../sdk/index.js";
import type { FunctionPins } from "../sdk/lock/format.js";
import { formatHash } from "../sdk/protocol/names.js";
import { failureOf } from "./support/failure.js";
import { echo, fakeHost, type FakeHost, type Received } from "./support/fake-host.js";
import { FORGED_MEASUREMENT, forgeEvidence, makeChain } from "./support/forged-evidence.js";
import { Sandbox } from "./support/sandbox.js";

const [A, B, C] = [..."abc"].map((digit) => `sha256:${digit.repeat(64)}`);
const [ANN, BOB] = [..."23"].map((digit) => `${digit.repeat(32)}/score`);

const sandbox = new Sandbox();
let host: FakeHost;
let client: Client;
afterEach(async () => {
  await client.close();
  host.close();
});
afterAll(() => sandbox.dispose());

async function connectWith(functions: FunctionPins, serve: (request: Received) => void = echo) {
  const chain = await makeChain();
  host = await fakeHost({ attest: (binding) => forgeEvidence(binding, { chain }), serve });
  const realm = { realm: "1".repeat(32), council: { keys: [], threshold: 0 }, tenants: "anyone", epoch: 1 };
  const pins = { mode: "emulated", ...realm, measurement: FORGED_MEASUREMENT, functions } as const;
  const lock = { version: 1, hosts: { [host.address]: pins } };
  client = await connect({ host: host.address, lock, insecureEmulated: true, measurements: [FORGED_MEASUREMENT] });
}

const hashOf = ({ hash }: Call) => (hash.length === 0 ? "any" : formatHash(hash));
const calls = () => host.requests.flatMap(({ frame: { request } }) => (request.case === "call" ? [request.value] : []));
const sent = () => calls().map((call) => `${call.functionId} ${hashOf(call)}`);
const refusing =
  (code: ErrorCode, mayHaveRun = false) =>
  ({ reply }: Received) =>
    reply({ case: "failure", value: { code, mayHaveRun, message: `Its hash is ${C}.` } });

it("calls another provider's function by bare name, with the lock's hash unless the call has its own", async () => {
  await connectWith({ [ANN]: [A] });
  for (const hash of [undefined, B, "any", undefined]) await client.call("score", 1, { hash });
  await client.call("mine");
  expect(sent()).toEqual([`${ANN} ${A}`, `${ANN} ${B}`, `${ANN} any`, `${ANN} ${A}`, `${client.provider}/mine any`]);
});

it("sends nothing to another provider's function that has no hash", async () => {
  await connectWith({ [ANN]: [A] });
  expect((await failureOf(client.call(BOB, "secret"))).message).toContain("another provider's function");
  expect(sent()).toEqual([]);
});

it("does not guess between two providers' functions of one name", async () => {
  await connectWith({ [ANN]: [A], [BOB]: [B] });
  expect((await failureOf(client.call("score", "secret"))).message).toContain(`${ANN} and ${BOB}`);
  await client.call(BOB);
  expect(sent()).toEqual([`${BOB} ${B}`]);
});

it("prefers the caller's own pinned function, and holds it to its hash too", async () => {
  const own = `${(await loadProviderKey()).provider}/score`;
  await connectWith({ [ANN]: [A], [own]: [B] });
  await client.call("score");
  expect(sent()).toEqual([`${own} ${B}`]);
});

it("starts with the pinned hash that served last", async () => {
  const refuse = refusing(ErrorCode.FUNCTION_CHANGED);
  await connectWith({ [ANN]: [A, B] }, (request) => (hashOf(calls().at(-1)) === B ? echo : refuse)(request));
  expect([await client.call("score", 1), await client.call("score", 2)]).toEqual([1, 2]);
  expect(calls().map(hashOf)).toEqual([A, B, B]);
});

it("never falls back on the hash that the host offers, or on any", async () => {
  await connectWith({ [ANN]: [A, B] }, refusing(ErrorCode.FUNCTION_CHANGED));
  const error = await failureOf(client.call("score", "secret"));
  expect(error).toMatchObject({ code: "FUNCTION_CHANGED", mayHaveRun: false });
  expect(error.message).toMatch(new RegExp(`${C}.* pins ${A} or ${B}.*tfaas lock`));
  expect(calls().map(hashOf)).toEqual([A, B]);
});

it.each([
  ["a call that may have run", refusing(ErrorCode.FUNCTION_CHANGED, true)],
  ["any other failure", refusing(ErrorCode.OVERLOADED)],
])("tries no second hash after %s", async (_, serve) => {
  await connectWith({ [ANN]: [A, B] }, serve);
  await failureOf(client.call("score", "secret"));
  expect(calls().map(hashOf)).toEqual([A]);
});

it("tries no second hash once the host has taken part of a stream", async () => {
  await connectWith({ [ANN]: [A, B] }, (request) => {
    if (request.frame.request.case !== "chunk") return;
    request.reply({ case: "credit", value: { cost: 1 } });
    refusing(ErrorCode.FUNCTION_CHANGED)(request);
  });
  const input = new ReadableStream({ start: (controller) => controller.enqueue("secret") });
  expect(await failureOf(client.call("score", input))).toMatchObject({ code: "FUNCTION_CHANGED" });
  expect(calls().map(hashOf)).toEqual([A]);
});
