// What `verify receipt` tells a person.
import type { VerifiedReceipt } from "../sdk/index.js";
import { table } from "./output.js";
import { styled, type Text } from "./style.js";

export function receiptReport(receipt: VerifiedReceipt): Text {
  const { checked, mode, tcbStatus, outcome, status } = receipt;
  const verdict = (isChecked: boolean, option: string) => (isChecked ? "matches" : `not checked: give ${option}`);
  const value = (isChecked: boolean, option: string) => (outcome === null ? "hidden" : verdict(isChecked, option));
  const rows = [
    ["function", receipt.id],
    ["hash", receipt.hash],
    [
      "outcome",
      outcome === null ? "hidden, as the salt has been removed" : `${outcome}${status ? `, HTTP ${status}` : ""}`,
    ],
    ["input", value(checked.input, "--input")],
    [outcome === null || outcome === "OK" ? "output" : "error", value(checked.output, "--output")],
    ["source", verdict(checked.source, "--source")],
    ["request id", receipt.requestId],
    ["nonce", receipt.nonce],
    ["time", `${receipt.time}, by the host's clock`],
    ["used", usageOf(receipt)],
    ["host", mode === "sgx" ? `SGX hardware, with the TCB status ${tcbStatus}` : "emulated"],
    ["realm", `${receipt.realm}, epoch ${receipt.epoch}`],
    ["runtime", receipt.measurement],
  ];
  const heading = mode === "sgx" ? "The receipt is genuine." : "The receipt is as an emulated host signed it.";
  return [
    heading,
    "\n",
    table(rows),
    hopsOf(receipt),
    ...caveatsOf(receipt).map((line) => ["\n", styled("yellow", line)]),
  ];
}

function usageOf({ resources: { computeNs, peakMemoryBytes, bytesIn, bytesOut } }: VerifiedReceipt): string {
  const traffic = bytesIn === null || bytesOut === null ? "" : `, ${bytesIn} bytes in, ${bytesOut} bytes out`;
  return `${(computeNs / 1e6).toFixed(1)} ms of compute, ${(peakMemoryBytes / 2 ** 20).toFixed(1)} MB at most${traffic}`;
}

function hopsOf({ hops }: VerifiedReceipt): string {
  if (hops.length === 0) return "";
  const rows = hops.map(({ parent, id, hash, outcome }, index) => {
    return [String(index), parent === null ? "-" : String(parent), id ?? "-", hash ?? "-", outcome];
  });
  return `\n\n${table([["hop", "by hop", "function", "hash", "outcome"], ...rows])}`;
}

function caveatsOf(receipt: VerifiedReceipt): string[] {
  const { mode, outcome, inputEnded, hops, hopCount, collateralExpired, collateralExpiresAt } = receipt;
  return [
    mode !== "sgx" && "Whoever runs an emulated host can sign any receipt, so this proves nothing to anyone else.",
    outcome !== null && outcome !== "OK" && `The call failed, with ${outcome}.`,
    inputEnded === false && "The call ended before its input did. The receipt covers what the function had been given.",
    hopCount > hops.length && `There were ${hopCount} hops, and only the first ${hops.length} are listed.`,
    collateralExpired &&
      `Its collateral expired on ${collateralExpiresAt}. The platform was judged as of the receipt's own date.`,
  ].filter((line) => line !== false);
}
