import { TfaasError } from "../errors.js";
import { Flaw } from "./flaw.js";
import { TCB_STATUSES, type TcbStatus, type TcbVerdict } from "./tcb.js";

// None yet. INTEL-SA-00615 needs each write to untrusted memory to be of 8 aligned bytes, and INTEL-SA-00657 each
// read: the rings use memcpy. INTEL-SA-00334 needs fences after loads, which neither our compiler nor V8's JIT emits.
const MITIGATED_ADVISORIES: readonly string[] = [];

/** Throws unless the status is good enough by default, or is among `accepted`. */
export function checkTcbAccepted(
  { tcbStatus, advisoryIds }: Pick<TcbVerdict, "tcbStatus" | "advisoryIds">,
  accepted: readonly TcbStatus[],
  mitigated = MITIGATED_ADVISORIES,
): void {
  if (tcbStatus === "UpToDate" || accepted.includes(tcbStatus)) return;
  // With no advisory named, nothing says which hardening is needed.
  const isHardened = advisoryIds.length > 0 && advisoryIds.every((id) => mitigated.includes(id));
  if (tcbStatus === "SWHardeningNeeded" && isHardened) return;
  const advisories = advisoryIds.length > 0 ? ` (${advisoryIds.join(", ")})` : "";
  const remedy =
    tcbStatus === "SWHardeningNeeded"
      ? "Its CPU needs a defence in software that this release of tfaas lacks."
      : "Its operator must update or configure its BIOS, microcode or SGX software.";
  throw new Flaw(
    `the platform's TCB status is ${tcbStatus}${advisories}`,
    `${remedy} To take the risk, pass --accept-tcb ${tcbStatus} (acceptTcb in the SDK).`,
  );
}

/** Checks the option `acceptTcb`. */
export function parseAcceptTcb(statuses: unknown = []): TcbStatus[] {
  if (!Array.isArray(statuses)) {
    throw new TfaasError("BAD_INPUT", `acceptTcb must be a list, such as ["SWHardeningNeeded"].`);
  }
  return statuses.map((given: unknown) => {
    const status = TCB_STATUSES.find((known) => known === given);
    if (status !== undefined) return status;
    const problem = given === "Revoked" ? "is never accepted" : "is not a TCB status";
    throw new TfaasError("BAD_INPUT", `"${String(given)}" ${problem}. Choose from ${TCB_STATUSES.join(", ")}.`);
  });
}
