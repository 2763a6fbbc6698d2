// Receipts from hosts that are not to be trusted, or no longer are.
import { connect, verifyReceipt } from "../sdk/index.js";
import { daysFromNow } from "./support/certificates.js";
import { failureOf } from "./support/failure.js";
import { fakeHost } from "./support/fake-host.js";
import { platformLevel } from "./support/forged-collateral.js";
import { FORGED_MEASUREMENT, forgeEvidence, makeChain, type Forgery } from "./support/forged-evidence.js";
import { forgeReceipt, REQUEST_ID } from "./support/forged-receipt.js";
import { Sandbox } from "./support/sandbox.js";

const TRUST = { insecureEmulated: true, measurements: [FORGED_MEASUREMENT], lock: false as const };
const REALM = "1".repeat(32);

let sandbox: Sandbox;
let chain: Forgery["chain"];
beforeAll(async () => {
  sandbox = new Sandbox();
  chain = await makeChain();
});
afterAll(() => sandbox.dispose());

const refusalOf = async (receipt, options = {}) =>
  (await failureOf(verifyReceipt(await receipt, { ...TRUST, ...options }))).message;
const lockOf = (changes = {}) => {
  const realm = { mode: "emulated", realm: REALM, council: { keys: [], threshold: 0 }, tenants: "anyone" };
  const pins = { ...realm, epoch: 1, measurement: FORGED_MEASUREMENT, functions: {}, ...changes };
  return { version: 1, hosts: { "prod.example:443": pins } };
};

it("verifies a receipt that was written from the documented format", async () => {
  const receipt = await forgeReceipt({ chain }, { input: '{"a":2,"b":1}' });
  const verified = await verifyReceipt(receipt, { ...TRUST, input: { b: 1, a: 2 }, output: 2 });
  expect(verified).toMatchObject({ checked: { input: true, output: true, source: false }, collateralExpired: false });
});

it("never takes an emulated receipt for hardware's, whatever it claims", async () => {
  const receipt = await forgeReceipt({ chain, claims: { mode: "sgx" } });
  expect(await refusalOf(receipt, { insecureEmulated: false })).toMatch(/neither SGX hardware.*--insecure-emulated/);
  expect(await refusalOf(receipt, { insecureEmulated: false, lock: lockOf() })).toContain("--insecure-emulated");
  expect(await refusalOf(receipt, { lock: lockOf({ mode: "sgx" }) })).toMatch(/mode\s+pinned +sgx\s+now +emulated/);
  expect(await verifyReceipt(receipt, TRUST)).toMatchObject({ mode: "emulated", tcbStatus: "Emulated" });
});

it("judges its runtime, council and platform as connect does", async () => {
  const council = { keys: [Buffer.alloc(65, 4)], threshold: 1 };
  const outOfDate = await forgeReceipt({ chain, collateral: { tcbInfo: { tcbLevels: [platformLevel("OutOfDate")] } } });
  expect(await refusalOf(forgeReceipt({ chain }), { measurements: undefined })).toContain("--measurement");
  expect(await refusalOf(forgeReceipt({ chain, claims: { council } }))).toContain("a council that you have not named");
  expect(await refusalOf(forgeReceipt({ chain, debug: true }))).toContain("debug enclave");
  expect(await refusalOf(outOfDate)).toContain("--accept-tcb OutOfDate");
  await verifyReceipt(outOfDate, { ...TRUST, acceptTcb: ["OutOfDate"] });
});

it("holds it to the lock's realm, in the pinned epoch or an earlier one", async () => {
  const receipt = await forgeReceipt({ chain });
  const upgraded = lockOf({ epoch: 2, measurement: "9".repeat(64) });
  await verifyReceipt(receipt, { ...TRUST, lock: lockOf() });
  await verifyReceipt(receipt, { ...TRUST, lock: upgraded });
  // Any enclave can claim to be a realm's past.
  expect(await refusalOf(receipt, { lock: upgraded, measurements: undefined })).toContain("--measurement");
  expect(await refusalOf(receipt, { lock: lockOf({ measurement: "9".repeat(64) }) })).toContain("measurement");
  expect(await refusalOf(receipt, { lock: lockOf({ realm: "5".repeat(32) }) })).toContain(
    "is not that of prod.example",
  );
});

it("judges collateral as of the receipt's date, and says that it has expired", async () => {
  const collateral = { tcbInfo: { days: [-0.4, -0.2] } };
  const madeAt = (days: number) =>
    forgeReceipt({ chain, collateral }, { time: daysFromNow(days).toISOString().replace(/\.\d+/, "") });
  const receipt = await madeAt(-0.3);
  expect(await verifyReceipt(receipt, TRUST)).toMatchObject({ collateralExpired: true });
  expect(await refusalOf(madeAt(-0.1))).toContain("the TCB info expired");

  const file = sandbox.write("old.json", JSON.stringify(receipt));
  const { stdout } = await sandbox.tfaas([
    "verify",
    "receipt",
    file,
    "--insecure-emulated",
    "--measurement",
    FORGED_MEASUREMENT,
  ]);
  expect(stdout).toMatch(/collateral expired on .* as of the receipt's own date/);
});

it("returns no receipt from a call unless it is for what was sent and got", async () => {
  let lie = {};
  const host = await fakeHost({
    attest: (binding) => forgeEvidence(binding, { chain }),
    async serve({ frame, reply }) {
      const { functionId: id, receiptNonce: nonce } = frame.request.value;
      const { forgery, ...fields } = lie;
      const receipt = JSON.stringify(await forgeReceipt({ chain, ...forgery }, { id, nonce, ...fields }));
      reply({ case: "output", value: { requestId: REQUEST_ID, receipt } }, Buffer.from("2"));
    },
  });
  const client = await connect({ ...TRUST, host: host.address });
  const call = () => client.callWithReceipt("score", 1, { hash: `sha256:${"3".repeat(64)}` });
  try {
    expect((await call()).output).toBe(2);
    for (const [told, cause] of [
      [{ input: "7" }, "another input"],
      [{ output: "7" }, "another output"],
      [{ nonce: "old" }, "its nonce is old"],
      [{ id: `${"4".repeat(32)}/other` }, "its function is"],
      [{ hash: `sha256:${"0".repeat(64)}` }, "its function's hash is"],
      [{ requestId: "0".repeat(32) }, "another reply"],
      [{ forgery: { claims: { realm: "5".repeat(32) } } }, "its realm"],
    ]) {
      lie = told;
      const expected = { code: "ATTESTATION_FAILED", mayHaveRun: true, message: expect.stringContaining(cause) };
      expect(await failureOf(call())).toMatchObject(expected);
    }
  } finally {
    await client.close();
    await host.close();
  }
});
