import { checkTcbAccepted } from "./tcb-policy.js";
import type { TcbStatus } from "./tcb.js";

const check = (tcbStatus: TcbStatus, advisoryIds: string[], mitigated?: string[]) => () => {
  checkTcbAccepted({ tcbStatus, advisoryIds }, [], mitigated);
};

it("accepts SWHardeningNeeded only if it names advisories, and all are mitigated", () => {
  expect(check("SWHardeningNeeded", ["A"], ["A", "B"])).not.toThrow();
  expect(check("SWHardeningNeeded", ["A", "C"], ["A", "B"])).toThrow("SWHardeningNeeded (A, C)");
  expect(check("SWHardeningNeeded", [], ["A"])).toThrow("SWHardeningNeeded");
});

it("lets no mitigation excuse another status", () => {
  expect(check("ConfigurationAndSWHardeningNeeded", ["A"], ["A"])).toThrow("ConfigurationAndSWHardeningNeeded");
});

it.each(["INTEL-SA-00334", "INTEL-SA-00615", "INTEL-SA-00657"])("does not claim to mitigate %s", (id) => {
  expect(check("SWHardeningNeeded", [id])).toThrow(id);
});
