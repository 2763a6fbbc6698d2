import type { Command } from "commander";
import { shipped } from "../../generated/release.js";
import { TfaasError } from "../../sdk/errors.js";
import {
  differenceFromShipped,
  measureEmulated,
  measureHardware,
  measureLean,
  type Measurements,
} from "../../sdk/host/measure.js";
import { note, printResult, table, warn, whileWaiting } from "../output.js";
import { examples } from "../usage.js";

export function addMeasure(program: Command): void {
  program
    .command("measure")
    .description("measure this package's enclave, and compare that with what the release shipped")
    .addHelpText("after", examples("tfaas measure"))
    .action(measure);
}

async function measure(_options: unknown, command: Command): Promise<void> {
  const emulated = await ifPossible("Nothing is measured here.", measureEmulated);
  const hardware = emulated === null ? null : await ifPossible("No MRENCLAVE is computed here.", measureHardware);
  const local = { emulated, lean: emulated === null ? null : measureLean(), hardware };
  const difference = differenceFromShipped(local, shipped);
  if (difference !== undefined) warn(difference);
  else if (shipped.hardware === null) note("This release ships no MRENCLAVE, as it was built without Gramine.");
  const matchesShipped = emulated === null ? null : difference === undefined;
  printResult(command, { ...local, shipped, matchesShipped }, describe(local));
}

async function ifPossible<T>(otherwise: string, take: () => T | Promise<T>): Promise<T | null> {
  try {
    return await whileWaiting("Measuring the enclave", async () => take());
  } catch (error) {
    if (!(error instanceof TfaasError)) throw error;
    note(`${otherwise} ${error.message}`);
    return null;
  }
}

function describe(local: Measurements): string {
  const [here, there] = [byName(local), byName(shipped)];
  const verdict = (name: string) => {
    if (!here.has(name)) return "shipped, and not checked here";
    if (!there.has(name)) return "not shipped";
    return here.get(name) === there.get(name) ? "as shipped" : `shipped: ${there.get(name)}`;
  };
  return table([...new Map([...there, ...here])].map(([name, value]) => [name, value, verdict(name)]));
}

function byName({ emulated, lean, hardware }: Measurements): Map<string, string> {
  const values = new Map(emulated === null ? [] : [["emulated", emulated]]);
  for (const mode of ["emulated", "simulation", "sgx"] as const) {
    if (lean?.[mode]) values.set(`lean, ${mode}`, lean[mode]);
  }
  for (const { memoryMb, mrenclave } of hardware?.sizes ?? []) values.set(`sgx, ${memoryMb} MiB`, mrenclave);
  return hardware ? values.set(`Gramine ${hardware.gramine.version} build`, hardware.gramine.build) : values;
}
