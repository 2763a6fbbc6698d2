// A hostile host with genuine hardware, against what a client has pinned, named or seen.
import { rmSync } from "node:fs";
import type { MessageInitShape } from "@bufbuild/protobuf";
import type { Approval, ClaimsSchema } from "../generated/tfaas/attestation_pb.js";
import { connect, type Client, type ConnectOptions } from "../sdk/index.js";
import type { PinnedHost } from "../sdk/lock/format.js";
import { fromHex } from "../sdk/protocol/bytes.js";
import { failureOf } from "./support/failure.js";
import { fakeHost, type FakeHost } from "./support/fake-host.js";
import { forgeEvidence, makeChain } from "./support/forged-evidence.js";
import type { Chain } from "./support/forged-quote.js";
import { makeTestCouncil, type TestCouncil } from "./support/realms.js";
import { Sandbox } from "./support/sandbox.js";

jest.mock("../sdk/attestation/intel-root.js", () => ({ INTEL_ROOT: "" }));
jest.mock("../sdk/attestation/shipped.js", () => ({
  shippedMeasurements: { hardware: ["a".repeat(64), "5".repeat(64)], emulated: ["a".repeat(64)] },
}));

const [SHIPPED, ALSO_SHIPPED, SECOND, THIRD, EVIL] = [..."a5bce"].map((digit) => digit.repeat(64));
const [REALM, OTHER_REALM, PROVIDER] = [..."123"].map((digit) => digit.repeat(32));

interface Shown {
  measurement?: string;
  claims?: MessageInitShape<typeof ClaimsSchema>;
  chain?: Chain;
}

const sandbox = new Sandbox();
let hardware: Chain;
let council: TestCouncil;
let rivals: TestCouncil;
let host: FakeHost;
let shown: Shown;
let client: Client | undefined;

const inClaims = ({ keys, threshold }: TestCouncil["council"]) => ({ keys: keys.map(fromHex), threshold });

beforeAll(async () => {
  [hardware, council, rivals] = await Promise.all([makeChain(), makeTestCouncil(), makeTestCouncil()]);
  jest.requireMock("../sdk/attestation/intel-root.js").INTEL_ROOT = hardware.fingerprint;
});
beforeEach(async () => {
  shown = {};
  rmSync(`${sandbox.home}/realms`, { recursive: true, force: true });
  host = await fakeHost({
    attest(binding) {
      const claims = { realm: REALM, council: inClaims(council.council), ...shown.claims };
      return forgeEvidence(binding, { chain: hardware, measurement: SHIPPED, ...shown, claims });
    },
  });
});
afterEach(async () => {
  await client?.close();
  host.close();
});
afterAll(() => sandbox.dispose());

function pinning(changes: Partial<PinnedHost> = {}): ConnectOptions {
  const pins = { mode: "sgx", realm: REALM, tenants: "anyone", epoch: 1, measurement: SHIPPED, functions: {} } as const;
  return { lock: { version: 1, hosts: { [host.address]: { ...pins, council: council.council, ...changes } } } };
}

const approving = (from: string, to: string, who?: number[]) => council.approve({ realm: REALM, from, to }, who);

/** The realm after honest steps along these runtimes. */
async function upgraded(...runtimes: string[]): Promise<Shown> {
  const steps = await Promise.all(runtimes.slice(1).map((to, index) => approving(runtimes[index], to)));
  return { measurement: runtimes.at(-1), claims: { epoch: runtimes.length, approvals: steps.flat() } };
}

async function expectServed(options: ConnectOptions): Promise<void> {
  await client?.close();
  client = await connect({ host: host.address, ...options });
  expect(await client.call("echo", "secret")).toBe("secret");
}

async function expectNothingSent(attempt: () => Promise<unknown>, words: string[], code = "ATTESTATION_FAILED") {
  host.requests.length = 0;
  const error = await failureOf(attempt());
  for (const part of words) expect(error.message).toContain(part);
  expect(error).toMatchObject({ code, mayHaveRun: false });
  await client?.close();
  await host.quiet();
  expect(new Set(host.kinds())).toEqual(new Set(["attest"]));
}

const expectRefused = (options: ConnectOptions, ...words: string[]) =>
  expectNothingSent(() => connect({ host: host.address, ...options }), words);

describe("a council", () => {
  it("is accepted if it is empty, pinned or named, in any order", async () => {
    await expectServed(pinning());
    await expectServed({ council: { keys: [...council.council.keys].reverse() } });
    await expectServed({ council: council.council });
    expect(client.attestation.council).toEqual(council.council);
    shown = { claims: { council: undefined } };
    await expectServed({});
  });

  it("is refused if the client was not told of it", () => expectRefused({}, "--council", council.council.keys[0]));

  it("is refused if another was named, even one that differs by a key or in its threshold", async () => {
    const { keys } = council.council;
    for (const named of [rivals.council, { keys: keys.slice(1) }, { keys, threshold: 3 }, { keys: [] }]) {
      await expectRefused({ council: named }, "have not named");
    }
    await expectRefused({ ...pinning(), council: rivals.council }, "have not named");
  });

  it("is refused if it counts a key twice, or needs no approval", async () => {
    const { keys } = council.council;
    for (const claimed of [
      { keys: [...keys, keys[0]], threshold: 2 },
      { keys, threshold: 0 },
    ]) {
      shown = { claims: { council: inClaims(claimed) } };
      await expectRefused({ council: { keys } }, "council is malformed");
    }
  });
});

describe("a pinned host is refused, with both values and the way to accept it, if it has", () => {
  const expectChange = (what: string, pinned: string, now: string, options?: ConnectOptions) =>
    expectRefused({ ...pinning(), ...options }, `${what}\n    pinned  ${pinned}`, `now     ${now}`, "--accept-realm");

  it("another realm", () => {
    shown = { claims: { realm: OTHER_REALM } };
    return expectChange("realm", REALM, OTHER_REALM);
  });

  it("another council, even a named or an empty one", async () => {
    const pinned = `2 of ${council.council.keys.join()}`;
    shown = { claims: { council: inClaims(rivals.council) } };
    await expectChange("council", pinned, `2 of ${rivals.council.keys.join()}`, { council: rivals.council });
    shown = { claims: { council: undefined } };
    await expectChange("council", pinned, "none");
    shown = { claims: { council: inClaims({ ...council.council, threshold: 1 }) } };
    await expectChange("council", pinned, "1 of");
  });

  it("other tenants", () => {
    shown = { claims: { tenants: PROVIDER } };
    return expectChange("tenants", "anyone", PROVIDER);
  });

  it("another runtime, even a shipped or a named one", async () => {
    shown = { measurement: ALSO_SHIPPED };
    await expectChange("measurement", SHIPPED, ALSO_SHIPPED);
    await expectChange("measurement", SHIPPED, ALSO_SHIPPED, { measurements: [ALSO_SHIPPED] });
  });

  it("become emulated, even under insecureEmulated", async () => {
    shown = { chain: await makeChain() };
    await expectChange("mode", "sgx", "emulated", { insecureEmulated: true });
  });
});

describe("a lock does not widen trust", () => {
  it("to a runtime that it alone vouches for", async () => {
    shown = { measurement: EVIL };
    await expectRefused(pinning({ measurement: EVIL }), "A lock alone vouches for no runtime");
    await expectServed({ ...pinning({ measurement: EVIL }), measurements: [EVIL] });
  });

  it("to an emulated host", async () => {
    shown = { chain: await makeChain() };
    await expectRefused(pinning({ mode: "emulated" }), "--insecure-emulated");
    await expectServed({ ...pinning({ mode: "emulated" }), insecureEmulated: true });
  });
});

describe("an upgrade", () => {
  it("is followed over several steps, from any pin along the way", async () => {
    shown = await upgraded(SHIPPED, SECOND, THIRD);
    await expectServed(pinning());
    await expectServed(pinning({ epoch: 2, measurement: SECOND }));
    await expectServed(pinning({ epoch: 3, measurement: THIRD }));
    await expectServed({ ...pinning(), measurements: [SHIPPED] });
    await expectRefused({ ...pinning(), measurements: [ALSO_SHIPPED] }, `not ${ALSO_SHIPPED}`);
  });

  it("is not followed on the word of a council that is only named", async () => {
    shown = await upgraded(SHIPPED, SECOND);
    await expectRefused({ council: council.council }, "--measurement");
  });

  const relabelled = (approvals: Approval[]) => approvals.map((approval) => ({ ...approval, to: fromHex(EVIL) }));
  const joined = async (...parts: Promise<Approval[]>[]) => (await Promise.all(parts)).flat();
  const step = { realm: REALM, from: SHIPPED, to: EVIL };
  it.each<[string, number, () => Promise<Approval[]>]>([
    ["no approvals", 2, async () => []],
    ["one approval too few", 2, () => approving(SHIPPED, EVIL, [0])],
    ["one key twice", 2, () => approving(SHIPPED, EVIL, [0, 0])],
    ["a stranger's key", 2, () => joined(approving(SHIPPED, EVIL, [0]), rivals.approve(step, [0]))],
    ["approvals for another realm", 2, () => council.approve({ ...step, realm: OTHER_REALM })],
    ["approvals of another runtime", 2, () => approving(SHIPPED, SECOND)],
    ["such approvals, relabelled", 2, async () => relabelled(await approving(SHIPPED, SECOND))],
    ["approvals from another runtime", 2, () => approving(SECOND, EVIL)],
    ["two halves of different steps", 2, () => joined(approving(SHIPPED, EVIL, [0]), approving(SECOND, EVIL, [1]))],
    ["approvals of the opposite step", 2, () => approving(EVIL, SHIPPED)],
    ["a gap between two steps", 3, () => joined(approving(SHIPPED, SECOND), approving(THIRD, EVIL))],
    ["an epoch past its approvals", 9, () => approving(SHIPPED, EVIL)],
  ])("is refused with %s", async (_, epoch, approvals) => {
    shown = { measurement: EVIL, claims: { epoch, approvals: await approvals() } };
    await expectRefused(pinning(), "no approvals of the council lead");
  });

  it("cannot be claimed by a realm with no council", async () => {
    shown = { claims: { council: undefined, epoch: 2 } };
    await expectRefused({}, "do not lead to its epoch");
  });

  it("cannot be undone behind a pin", () =>
    expectRefused(
      pinning({ epoch: 2, measurement: SECOND }),
      `${SHIPPED} (epoch 1), an earlier epoch`,
      "--accept-rollback",
    ));

  it("cannot be undone once this user has seen it, whatever the old runtime says", async () => {
    shown = await upgraded(SHIPPED, SECOND);
    await expectServed(pinning());
    shown = {};
    const words = ["you have seen epoch 2", "--accept-rollback"];
    await expectNothingSent(() => connect({ host: host.address, ...pinning() }), words, "INTEGRITY");
  });
});

describe("on reconnecting, a client", () => {
  async function hangUp(): Promise<void> {
    for (const { socket } of host.requests) socket.end();
    await host.quiet();
  }
  const expectCallRefused = async (...words: string[]) => {
    await hangUp();
    await expectNothingSent(() => client.call("echo", "secret"), words);
  };

  it("follows an upgrade, and then takes no other branch", async () => {
    await expectServed(pinning());
    shown = await upgraded(SHIPPED, SECOND);
    await hangUp();
    expect(await client.call("echo", 2)).toBe(2);
    expect(client.attestation).toMatchObject({ epoch: 2, measurement: SECOND });
    shown = await upgraded(SHIPPED, THIRD);
    await expectCallRefused(`before  ${SECOND}`, `now     ${THIRD}`);
  });

  it("applies its pins again", async () => {
    await expectServed(pinning());
    shown = { measurement: ALSO_SHIPPED };
    await expectCallRefused(`pinned  ${SHIPPED}`);
  });

  it("with no lock holds the realm to what it first saw", async () => {
    shown = { claims: { tenants: PROVIDER } };
    await expectServed({ council: council.council });
    shown = {};
    await expectCallRefused(`before  ${PROVIDER}`, "now     anyone");
  });
});

it.each<[ConnectOptions, string]>([
  [{ lock: { version: 1, hosts: {} } }, "There is no 127.0.0.1"],
  [{ lock: "missing.lock" }, "no such file"],
  [{ lock: "" }, "lock must be a path"],
  [{ lock: true as never }, "lock must be a path"],
  [{ lock: null }, "must be a JSON object"],
  [{ council: { keys: ["04"] } }, "not a public key"],
  [{ council: { keys: [], treshold: 2 } as never }, '"treshold"'],
])("does not connect with %j", async (options, words) => {
  const error = await failureOf(connect({ host: host.address, ...options }));
  expect(error).toMatchObject({ code: "BAD_INPUT", message: expect.stringContaining(words) });
  expect(host.requests).toEqual([]);
});
