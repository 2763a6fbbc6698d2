// Judges how well patched a platform and its quoting enclave (QE) are, by the rules of Intel's quote verification library.
import type { QeIdentity, TcbLevel } from "../../generated/tfaas/tcb_pb.js";
import { fromHex, toHex } from "../protocol/bytes.js";
import type { Endorsements } from "./endorsements.js";
import { Flaw } from "./flaw.js";
import { PLATFORM_SVN_COUNT } from "./pck.js";
import { formatTime, parseTime } from "./periods.js";
import type { Report } from "./quote.js";

// Each status that a platform can have, and what it becomes when its quoting enclave is out of date.
const WITH_OUTDATED_QE = {
  UpToDate: "OutOfDate",
  SWHardeningNeeded: "OutOfDate",
  ConfigurationNeeded: "OutOfDateConfigurationNeeded",
  ConfigurationAndSWHardeningNeeded: "OutOfDateConfigurationNeeded",
  OutOfDate: "OutOfDate",
  OutOfDateConfigurationNeeded: "OutOfDateConfigurationNeeded",
} as const;
const UPDATE = "Its operator must update its BIOS, microcode and SGX software.";

/**
 * Intel's judgement of a platform's patches. `Revoked` is not among them, as it is always refused.
 *
 * @example
 * const acceptTcb: TcbStatus[] = ["SWHardeningNeeded"];
 */
export type TcbStatus = keyof typeof WITH_OUTDATED_QE;
export const TCB_STATUSES = Object.keys(WITH_OUTDATED_QE) as readonly TcbStatus[];

export interface TcbVerdict {
  readonly tcbStatus: TcbStatus;
  /** The security advisories that bear on this platform, such as `INTEL-SA-00615`. */
  readonly advisoryIds: readonly string[];
  /** It has the patches for all advisories up to this time, in ISO 8601. */
  readonly tcbDate: string;
  /** Which of Intel's rounds of judgement the status is from. Later ones are stricter. */
  readonly tcbEvaluationDataNumber: number;
}

export function judgeTcb({ platform, tcbInfo, qeIdentity }: Endorsements, qe: Report): TcbVerdict {
  checkIsQuotingEnclave(qe, qeIdentity);
  const platformLevel = findLevel("the platform", tcbInfo.tcbLevels, platform.svns, platformSvnsOf);
  const qeLevel = findLevel("the quoting enclave", qeIdentity.tcbLevels, [qe.isvSvn], ({ tcb }) => [tcb?.isvsvn ?? 0]);
  return {
    tcbStatus: qeLevel.status === "UpToDate" ? platformLevel.status : WITH_OUTDATED_QE[platformLevel.status],
    advisoryIds: [...new Set([...platformLevel.advisoryIds, ...qeLevel.advisoryIds])],
    tcbDate: formatTime(platformLevel.date < qeLevel.date ? platformLevel.date : qeLevel.date),
    tcbEvaluationDataNumber: Math.min(tcbInfo.tcbEvaluationDataNumber, qeIdentity.tcbEvaluationDataNumber),
  };
}

function checkIsQuotingEnclave(qe: Report, identity: QeIdentity): void {
  const matches = {
    MRSIGNER: qe.mrsigner === identity.mrsigner.toLowerCase(),
    ISVPRODID: qe.isvProdId === identity.isvprodid,
    MISCSELECT: matchesMasked(qe.miscSelect, identity.miscselectMask, identity.miscselect),
    ATTRIBUTES: matchesMasked(qe.attributes, identity.attributesMask, identity.attributes),
  };
  for (const [field, isSame] of Object.entries(matches)) {
    if (!isSame) throw new Flaw(`the quoting enclave's ${field} is not that of the QE identity`);
  }
}

function matchesMasked(actual: Uint8Array, maskHex: string, expectedHex: string): boolean {
  if (maskHex.length !== 2 * actual.length || /[^0-9a-f]/i.test(maskHex)) return false;
  return toHex(fromHex(maskHex).map((mask, index) => mask & (actual[index] ?? 0))) === expectedHex.toLowerCase();
}

function platformSvnsOf({ tcb }: TcbLevel): number[] {
  const svns = tcb ? [...tcb.sgxtcbcomponents.map(({ svn }) => svn), tcb.pcesvn] : [];
  if (svns.length !== PLATFORM_SVN_COUNT) throw new Flaw("the TCB info is malformed");
  return svns;
}

/** The highest level that `svns` reach in every place. Levels rank by their first number that differs. */
function findLevel(owner: string, levels: TcbLevel[], svns: number[], svnsOf: (level: TcbLevel) => number[]) {
  const [highest] = levels
    .map((level) => ({ level, least: svnsOf(level) }))
    .filter(({ least }) => least.every((svn, index) => svn <= (svns[index] ?? 0)))
    .sort((a, b) => b.least.map((svn, index) => svn - (a.least[index] ?? 0)).find((step) => step !== 0) ?? 0);
  if (highest === undefined) throw new Flaw(`${owner} is older than every known TCB level`, UPDATE);

  const { tcbStatus, tcbDate, advisoryIds } = highest.level;
  if (tcbStatus === "Revoked") throw new Flaw(`${owner}'s TCB status is Revoked`, `No option accepts that. ${UPDATE}`);
  const status = TCB_STATUSES.find((known) => known === tcbStatus);
  if (status === undefined) throw new Flaw(`${owner}'s TCB status is unknown`, "Upgrade tfaas.");
  const date = parseTime(tcbDate);
  if (date === undefined) throw new Flaw(`${owner}'s TCB date is malformed`);
  return { status, date, advisoryIds };
}
