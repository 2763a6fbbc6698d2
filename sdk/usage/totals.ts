// Sums the rows of checked reports.
import { ComputeClock, type UsageRow as RowMessage } from "../../generated/tfaas/usage_pb.js";
import { toHex } from "../protocol/bytes.js";
import type { CheckedReport, UsageChain } from "./chain.js";
import { openLabels } from "./labels.js";

const MIB = 1024 * 1024;
// A tag may start with a byte order mark.
const tagDecoder = new TextDecoder("utf-8", { ignoreBOM: true });

/** Both on the hour, as no report spans two. */
export interface Period {
  since?: Date | undefined;
  until?: Date | undefined;
}

export interface UsageRow {
  provider: string;
  /** Its name for the provider, and for anyone else its keyed hash. So is `tag`. */
  function: string;
  tag: string | null;
  /** The sum of the calls whose tags came too many at once to be kept. */
  hasExcessTags: boolean;
  /** What the operator sees of the two. They change with an upgrade, and these are the latest. */
  functionHash: string;
  tagHash: string | null;
  calls: number;
  computeMs: number;
  peakMemoryBytes: number;
  memoryMbSeconds: number;
  bytesIn: number;
  bytesOut: number;
}

export interface Usage {
  rows: UsageRow[];
  reports: number;
  /** Of the first report and the last. These four are null if there is none. */
  from: string | null;
  to: string | null;
  /** Emulated if any report is. */
  mode: "sgx" | "emulated" | null;
  computeClock: "host-thread-cpu" | "host-wall" | null;
  /** The figures that an operator can inflate, by stretching its clock. */
  operatorsWord: string[];
  flaws: string[];
}

/** With `labelKeys`, one for each epoch, rows have their names and tags. */
export async function sumUsage(chains: UsageChain[], period: Period, labelKeys?: Uint8Array[]): Promise<Usage> {
  const reports = chains.flatMap((chain) => chain.reports).filter((checked) => isWithin(checked, period));
  const rows = new Map<string, UsageRow>();
  for (const { report, attestation } of reports) {
    const labelKey = labelKeys?.[attestation.epoch - 1];
    const labels = labelKey && (await openLabels(report, labelKey));
    report.rows.forEach((message, index) => {
      const row = rowOf(report.provider, message, labels?.functionNames[index], labels?.tags[index]);
      const key = JSON.stringify([row.provider, row.function, row.hasExcessTags, row.tag ?? ""]);
      rows.set(key, added(rows.get(key), row));
    });
  }
  const times = reports.flatMap(({ report }) => [Number(report.fromUnixMs), Number(report.toUnixMs)]);
  const timeAt = (time: number | undefined) => (time === undefined ? null : new Date(time).toISOString());
  times.sort((a, b) => a - b);
  const isEmulated = reports.some(({ attestation }) => attestation.mode !== "sgx");
  const isWall = reports.some(({ report }) => report.clock === ComputeClock.HOST_WALL);
  return {
    rows: [...rows].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, row]) => rounded(row)),
    reports: reports.length,
    from: timeAt(times[0]),
    to: timeAt(times.at(-1)),
    mode: reports.length === 0 ? null : isEmulated ? "emulated" : "sgx",
    computeClock: reports.length === 0 ? null : isWall ? "host-wall" : "host-thread-cpu",
    operatorsWord: ["computeMs", "memoryMbSeconds", "from", "to"],
    flaws: chains.flatMap(({ provider, flaws }) =>
      flaws.map((flaw) => (chains.length > 1 ? `${provider}: ${flaw}` : flaw)),
    ),
  };
}

function isWithin({ report }: CheckedReport, { since, until }: Period): boolean {
  const time = Number(report.fromUnixMs);
  return time >= (since?.getTime() ?? 0) && time < (until?.getTime() ?? Infinity);
}

function rowOf(provider: string, row: RowMessage, name?: string, tag?: Uint8Array): UsageRow {
  const functionHash = toHex(row.function);
  const tagHash = toHex(row.tag) || null;
  return {
    provider,
    function: name ?? functionHash,
    tag: tagHash && tag ? tagDecoder.decode(tag) : tagHash,
    hasExcessTags: row.hasExcessTags,
    functionHash,
    tagHash,
    calls: Number(row.calls),
    computeMs: Number(row.resources?.computeNs ?? 0) / 1e6,
    peakMemoryBytes: Number(row.resources?.peakMemoryBytes ?? 0),
    memoryMbSeconds: Number(row.resources?.memoryByteMs ?? 0) / MIB / 1000,
    bytesIn: Number(row.resources?.bytesIn ?? 0),
    bytesOut: Number(row.resources?.bytesOut ?? 0),
  };
}

function added(earlier: UsageRow | undefined, row: UsageRow): UsageRow {
  if (!earlier) return row;
  const sums = { ...row, peakMemoryBytes: Math.max(earlier.peakMemoryBytes, row.peakMemoryBytes) };
  for (const field of ["calls", "computeMs", "memoryMbSeconds", "bytesIn", "bytesOut"] as const) {
    sums[field] += earlier[field];
  }
  return sums;
}

function rounded(row: UsageRow): UsageRow {
  return {
    ...row,
    computeMs: Number(row.computeMs.toFixed(6)),
    memoryMbSeconds: Number(row.memoryMbSeconds.toFixed(9)),
  };
}
