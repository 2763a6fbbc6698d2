// Checks one provider's usage reports, which come from the operator, against each other and their enclaves' evidence.
import { fromBinary } from "@bufbuild/protobuf";
import { SignedUsageReportSchema, UsageReportSchema, type UsageReport } from "../../generated/tfaas/usage_pb.js";
import type { Attestation } from "../attestation/evidence.js";
import { verifyPastEvidence, type PastTrust } from "../attestation/past-evidence.js";
import { TfaasError } from "../errors.js";
import { equalBytes, toHex } from "../protocol/bytes.js";
import { sha256, transcript, verifySignature } from "../protocol/crypto.js";

const FORMAT_VERSION = 1;

export interface CheckedReport {
  report: UsageReport;
  /** Of the run that signed it. */
  attestation: Attestation;
}

export interface UsageChain {
  provider: string;
  /** Those that are genuine, and count nothing twice. */
  reports: CheckedReport[];
  /** Each is a sentence. */
  flaws: string[];
}

interface Stored {
  report: UsageReport;
  sha256: Uint8Array;
}

/** `files` are SignedUsageReports, in the order that they are kept in. */
export async function checkChain(provider: string, files: Uint8Array[], trust: PastTrust): Promise<UsageChain> {
  const flaws: string[] = [];
  const signed: Stored[] = [];
  for (const file of files) {
    const opened = await openReport(file, provider);
    if (typeof opened !== "string") signed.push({ report: opened, sha256: await sha256(file) });
    else flaws.push(`${signed.length > 0 ? `The report after ${lastOf(signed)}` : "The first report"} ${opened}.`);
  }
  const runs = await attestRuns(signed, trust, flaws);
  const reports = unrepeated(signed, flaws).flatMap((report) => {
    const attestation = runs.get(toHex(report.nodeKey));
    return attestation ? [{ report, attestation }] : [];
  });
  return { provider, reports, flaws };
}

const lastOf = (signed: Stored[]): bigint => signed.at(-1)?.report.sequence ?? 0n;

/** Gives what is wrong with it, unless the key that it names has signed it. */
async function openReport(file: Uint8Array, provider: string): Promise<UsageReport | string> {
  try {
    const { report: bytes, signature } = fromBinary(SignedUsageReportSchema, file);
    const report = fromBinary(UsageReportSchema, bytes);
    if (!(await verifySignature(report.nodeKey, signature, transcript("tfaas/1 usage report", bytes)))) {
      return "was edited: its signature does not match";
    }
    if (report.formatVersion !== FORMAT_VERSION) return "is of a newer format. Update tfaas";
    return report.provider === provider ? report : "is another provider's";
  } catch {
    return "was edited, or is no usage report";
  }
}

/** By node key. All must be of one realm, under one kind of root. */
async function attestRuns(signed: Stored[], trust: PastTrust, flaws: string[]): Promise<Map<string, Attestation>> {
  const witnesses = new Map<string, UsageReport>();
  for (const { report } of signed) {
    const known = witnesses.get(toHex(report.nodeKey));
    if (!known || (!known.evidence?.collateral && report.evidence)) witnesses.set(toHex(report.nodeKey), report);
  }
  const runs = new Map<string, Attestation>();
  for (const [nodeKey, { sequence, evidence, toUnixMs }] of witnesses) {
    if (!evidence) {
      flaws.push(`Nothing shows that an enclave signed report ${sequence}: the report with its evidence is missing.`);
      continue;
    }
    try {
      const enclave = await verifyPastEvidence(evidence, new Date(Number(toUnixMs)), trust, `Report ${sequence}`);
      const [first = enclave.attestation] = runs.values();
      const isAlike = first.realm === enclave.attestation.realm && first.mode === enclave.attestation.mode;
      if (toHex(enclave.nodeKey) !== nodeKey) flaws.push(`Report ${sequence} is not signed by the enclave it names.`);
      else if (!isAlike) flaws.push(`Report ${sequence} is from another realm than those before it.`);
      else runs.set(nodeKey, enclave.attestation);
    } catch (error) {
      if (!(error instanceof TfaasError)) throw error;
      flaws.push(error.message);
    }
  }
  return runs;
}

function unrepeated(signed: Stored[], flaws: string[]): UsageReport[] {
  const kept: Stored[] = [];
  const lastBatches = new Map<string, bigint>();
  for (const stored of signed) {
    const { sequence, previousSha256, nodeKey, firstBatch, lastBatch } = stored.report;
    const next = lastOf(kept) + 1n;
    const nextBatch = (lastBatches.get(toHex(nodeKey)) ?? 0n) + 1n;
    if (sequence < next || firstBatch < nextBatch) {
      flaws.push(`Report ${sequence} ${sequence < next ? "comes twice, or out of order" : "repeats earlier usage"}.`);
      continue;
    }
    if (sequence > next) {
      flaws.push(
        sequence === next + 1n ? `Report ${next} is missing.` : `Reports ${next} to ${sequence - 1n} are missing.`,
      );
    } else if (!equalBytes(previousSha256, kept.at(-1)?.sha256 ?? new Uint8Array())) {
      flaws.push(`Report ${next - 1n} was replaced: it is not the one that report ${sequence} follows.`);
    } else if (firstBatch > nextBatch) {
      flaws.push(`Some usage before report ${sequence} is missing.`);
    }
    kept.push(stored);
    lastBatches.set(toHex(nodeKey), lastBatch);
  }
  return kept.map(({ report }) => report);
}
