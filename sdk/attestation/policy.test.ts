import { NO_COUNCIL } from "../protocol/council.js";
import { INTEL_ROOT } from "./intel-root.js";
import { checkRealm, checkRoot, type TrustPolicy } from "./policy.js";

const policy: TrustPolicy = {
  ownHosts: [
    { root: "mine", measurement: "older" },
    { root: "also mine", measurement: "other" },
  ],
  insecureEmulated: false,
  shippedMeasurements: { hardware: ["mrenclave"], emulated: ["shipped"] },
  measurements: undefined,
  council: undefined,
  acceptTcb: [],
  pin: undefined,
  realm: undefined,
};

function applyPolicy(policy: TrustPolicy, root: string, measurement: string) {
  const ownHosts = checkRoot(policy, root);
  const mode = root === INTEL_ROOT ? "sgx" : "emulated";
  const realm = { mode, realm: "realm", council: NO_COUNCIL, tenants: "anyone", epoch: 1 } as const;
  checkRealm(policy, ownHosts, { ...realm, measurement }, [measurement]);
  return { isOwnHost: ownHosts.length > 0 };
}

it("accepts a host of one's own that runs the shipped runtime, or the one that it was started with", () => {
  for (const measurement of ["shipped", "older"]) {
    expect(applyPolicy(policy, "mine", measurement)).toEqual({ isOwnHost: true });
  }
});

it("does not lend one host's measurement to another", () => {
  expect(() => applyPolicy(policy, "mine", "other")).toThrow("measurement is other");
  expect(() => applyPolicy({ ...policy, insecureEmulated: true }, "theirs", "older")).toThrow("measurement is older");
});

it("lets the caller's measurements replace all others", () => {
  const pinned = { ...policy, measurements: ["pinned"] };
  expect(applyPolicy(pinned, "mine", "pinned")).toEqual({ isOwnHost: true });
  for (const measurement of ["shipped", "older"]) {
    expect(() => applyPolicy(pinned, "mine", measurement)).toThrow("not pinned");
  }
});

it("accepts a shipped measurement only under the kind of root that it was shipped for", () => {
  expect(applyPolicy(policy, INTEL_ROOT, "mrenclave")).toEqual({ isOwnHost: false });
  expect(() => applyPolicy(policy, INTEL_ROOT, "shipped")).toThrow("measurement is shipped");
  expect(() => applyPolicy(policy, "mine", "mrenclave")).toThrow("measurement is mrenclave");
});

it("says so when a release has no measurement for hardware", () => {
  const shippedMeasurements = { hardware: [], emulated: ["shipped"] };
  expect(() => applyPolicy({ ...policy, shippedMeasurements }, INTEL_ROOT, "any")).toThrow("none for hardware");
});
