import { applyPolicy, type TrustPolicy } from "./policy.js";

const policy: TrustPolicy = {
  ownHosts: [
    { root: "mine", measurement: "older" },
    { root: "also mine", measurement: "other" },
  ],
  insecureEmulated: false,
  shippedMeasurements: ["shipped"],
  measurements: undefined,
  acceptTcb: [],
};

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
