import { basename, relative } from "node:path";
import { listFiles } from "../lib/files.js";
import { inRepo } from "../lib/paths.js";
import { ScratchProject } from "../lib/scratch-project.js";
import { main as buildEverything } from "./build-native.js";

const shownCharacters = 200;
// The bureau is not asked about the sample applicant, so any key for it will do.
const secrets = ["BUREAU_KEY", "SIGNING_SEED", "VAULT_KEY"];

/** A tour: deploys the examples to a temporary emulated host, calls them, and shows the attestation. */
export async function main(): Promise<void> {
  await buildEverything();
  const inputs = listFiles(inRepo("examples/inputs"));
  const nameOf = (input: string) => basename(input, ".json");
  const project = new ScratchProject();

  console.log("\n$ tfaas host start");
  const host = await project.startHost();
  console.log(`An emulated host is listening on ${host.address}.`);

  for (const secret of secrets) await show(project, "secret", "generate", secret);
  await show(project, "deploy", ...inputs.map((input) => inRepo("examples", `${nameOf(input)}.ts`)));
  for (const input of inputs) await show(project, "invoke", nameOf(input), "--data", `@${input}`);
  await show(project, "attest", "credit-score");

  console.log("\n$ tfaas host stop");
  host.stop();
}

async function show(project: ScratchProject, ...args: string[]): Promise<void> {
  const typed = args.map((arg) => arg.replace(/\/.*/, (path) => relative(inRepo(), path)));
  console.log(`\n$ tfaas ${typed.join(" ")}`);
  for (const line of (await project.tfaas(...args)).trimEnd().split("\n")) {
    console.log(
      line.length > shownCharacters ? `${line.slice(0, shownCharacters)}... (${line.length} characters)` : line,
    );
  }
}
