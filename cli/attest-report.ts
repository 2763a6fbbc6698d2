// What an attestation means, for a reader who has never heard of a quote.
import { shippedMeasurements } from "../sdk/attestation/shipped.js";
import type { Attestation, FunctionDescription } from "../sdk/index.js";
import { oneLine } from "./output.js";
import { styled, type Style, type Text } from "./style.js";

/** What was verified, and what it was held against. */
export interface Findings {
  attestation: Attestation;
  isOwnHost: boolean;
  /** Those of --measurement. */
  namedMeasurements: readonly string[];
  isRealmPinned: boolean;
  function?: Pick<FunctionDescription, "name" | "hash" | "manifest"> & { pinnedHashes: readonly string[] | undefined };
  /** The functions that its pins lead to, as far as they can be seen. */
  downstream?: readonly FunctionDescription[];
}

type Callee = FunctionDescription["manifest"]["calls"][number];

/** One sentence, and whether it counts for the host or against it. */
type Point = [isProved: boolean, sentence: string];

export function plainReport(findings: Findings): Text {
  const { attestation } = findings;
  const isHardware = attestation.mode === "sgx";
  const points = [...platformPoints(attestation), runtimePoint(findings), ...realmPoints(findings)];
  points.push(...functionPoints(findings));
  const sentences = (wanted: boolean) => points.filter(([isProved]) => isProved === wanted).map(([, text]) => text);
  return [
    isHardware
      ? styled("green", "This is a real SGX enclave: the CPU hides its memory from whoever runs the machine.")
      : styled("yellow", "This host is emulated: whoever runs the machine can read and change everything."),
    // That same person can sign any evidence of an emulated host.
    section(isHardware ? "Proved" : "Checked, on that person's word", "green", "+", sentences(true)),
    section("Not proved", "yellow", "-", sentences(false)),
  ];
}

function section(heading: string, style: Style, mark: string, sentences: string[]): Text {
  const lines = sentences.map((sentence) => ["\n  ", styled(style, mark), ` ${oneLine(sentence)}`]);
  return ["\n\n", styled("bold", heading), lines];
}

function platformPoints({ mode, tcbStatus }: Attestation): Point[] {
  const live: Point = [true, "The connection ends inside the enclave, and its evidence is fresh."];
  if (mode !== "sgx") return [live, [false, "That anything is private. That takes a host on SGX hardware."]];
  return [
    live,
    tcbStatus === "UpToDate"
      ? [true, "Intel vouches for the CPU, and rates its security patches up to date."]
      : [false, `That the CPU is safe from known attacks. It is genuine, but Intel rates it ${tcbStatus}.`],
    [false, "That sizes and timing are hidden, or that the CPU has no unknown flaw."],
  ];
}

function runtimePoint({ attestation: { mode, measurement }, namedMeasurements, isOwnHost }: Findings): Point {
  const runs = (which: string): Point => [true, `It runs ${which}.`];
  if (namedMeasurements.includes(measurement)) return runs("the runtime that you named with --measurement");
  const shipped = shippedMeasurements[mode === "sgx" ? "hardware" : "emulated"];
  if (shipped.includes(measurement)) return runs("the very runtime that came with your copy of tfaas");
  return runs(isOwnHost ? "the runtime that you started it with" : "a runtime that its council approved");
}

function realmPoints({ attestation: { council, tenants }, isOwnHost, isRealmPinned }: Findings): Point[] {
  const points: Point[] = [];
  if (isRealmPinned) points.push([true, "It is the host that tfaas.lock pins."]);
  else if (isOwnHost) points.push([true, "It is a host that you started on this machine."]);
  else points.push([false, 'That it is the host that you mean, and not another like it. "tfaas lock" pins it.']);
  const members = `${council.threshold} of its ${council.keys.length} members`;
  return [
    ...points,
    council.keys.length === 0
      ? [true, "It has no council, so nobody can approve handing its data to another runtime."]
      : [false, `That its council is honest: ${members} can approve a runtime that reads everything.`],
    tenants === "anyone"
      ? [false, "That its other tenants are harmless. Only software keeps their functions from yours."]
      : [true, `It takes only ${tenants.includes("/") ? "one function" : "one provider's functions"}.`],
  ];
}

function functionPoints({ function: described, downstream = [] }: Findings): Point[] {
  if (!described) return [[false, 'Anything about a function. "tfaas attest <name>" reports on one.']];
  const { name, hash, pinnedHashes } = described;
  const signed: Point = [true, `The provider of ${name} signed the hash below, which fixes its code and config.`];
  const conduct: Point[] = [
    [false, 'What that code does. Read its source, and compare the hash from "tfaas build".'],
    ...described.manifest.calls.map((callee) => calleePoint("It", callee, downstream)),
    ...downstream.flatMap(({ id, manifest }) => manifest.calls.map((callee) => calleePoint(id, callee, downstream))),
  ];
  if (pinnedHashes?.includes(hash)) return [signed, [true, "That hash is one that tfaas.lock pins."], ...conduct];
  const unpinned = pinnedHashes
    ? "That it is the code that you expect: tfaas.lock pins another hash."
    : "That it will stay so. Its provider can deploy other code, so call it with --hash.";
  return [signed, ...conduct, [false, unpinned]];
}

function calleePoint(caller: string, { id, hash }: Callee, downstream: readonly FunctionDescription[]): Point {
  if (!hash)
    return [false, `Which code runs as ${id}. ${caller} calls that with no pin, so it can change at any time.`];
  return downstream.some((seen) => seen.id === id && seen.hash === hash)
    ? [false, `What ${id} does. ${caller} calls that with a pin: read its source too.`]
    : [false, `What ${id} does, or calls in turn. ${caller} pins a version that is private, or not deployed.`];
}
