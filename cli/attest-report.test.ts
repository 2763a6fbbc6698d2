import { plainReport, type Findings } from "./attest-report.js";
import type { Text } from "./style.js";

const HARDWARE = {
  mode: "sgx",
  measurement: "ab",
  tcbStatus: "UpToDate",
  council: { keys: [], threshold: 0 },
  tenants: "0123",
};

const flatten = (text: Text): string =>
  typeof text === "string" ? text : "style" in text ? text.text : text.map(flatten).join("");

function report(attestation: object, findings?: Partial<Findings>) {
  const known = { isOwnHost: false, namedMeasurements: ["ab"], isRealmPinned: true, ...findings };
  const text = flatten(plainReport({ attestation: { ...HARDWARE, ...attestation }, ...known } as Findings));
  const [verdict, proved, notProved] = text.split("\n\n");
  return { verdict, proved, notProved };
}

it("proves nothing of an emulated host", () => {
  const { verdict, proved, notProved } = report({ mode: "emulated", tcbStatus: "Emulated" });
  expect(verdict).toContain("can read and change everything");
  expect(proved).not.toMatch(/Proved|Intel/);
  expect(notProved).toContain("That anything is private");
});

const score = (pinnedHashes?: string[]) => ({
  function: { name: "score", hash: "h1", manifest: { calls: [] }, pinnedHashes },
});

it.each([
  ["Intel", { tcbStatus: "OutOfDate" }, {}, "Intel rates it OutOfDate"],
  ["no council", { council: { keys: ["a", "b", "c"], threshold: 2 } }, {}, "2 of its 3 members"],
  ["only one provider", { tenants: "anyone" }, {}, "other tenants"],
  ["the host that tfaas.lock pins", {}, { isRealmPinned: false }, "the host that you mean"],
  ["hash is one that tfaas.lock pins", {}, score(["h2"]), "pins another hash"],
  ["hash is one that tfaas.lock pins", {}, score(), "call it with --hash"],
])("says %j only where it holds", (claim, attestation, findings, doubt) => {
  const [best, worse] = [report({}, score(["h1"])), report(attestation, { ...score(["h1"]), ...findings })];
  expect([best.proved.includes(claim), best.notProved.includes(doubt)]).toEqual([true, false]);
  expect([worse.proved.includes(claim), worse.notProved.includes(doubt)]).toEqual([false, true]);
});

it("says why the runtime was accepted", () => {
  expect(report({}).proved).toContain("named with --measurement");
  expect(report({}, { namedMeasurements: [] }).proved).toContain("its council approved");
});
