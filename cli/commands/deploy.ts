import type { Command } from "commander";
import { saveRealmCa } from "../../sdk/home/realm-ca.js";
import type { Client, Deployment } from "../../sdk/index.js";
import { tenancyWarning } from "../../sdk/protocol/tenancy.js";
import { addBundleArguments, bundleAll, type Built, type BundleOptions } from "../bundles.js";
import { attestTarget, connectedCommand, targetOf, useAndClose, type ConnectionOptions } from "../connection.js";
import { checkAgainstLock, recordInLock, usesLock, type LockingOptions } from "../deploy-lock.js";
import { printResult, warn, whileWaiting } from "../output.js";
import { styled } from "../style.js";
import { examples } from "../usage.js";

type DeployOptions = BundleOptions & ConnectionOptions & LockingOptions;

const NO_HTTPS = "This host serves no HTTPS callers. Call with `tfaas invoke`, or with the SDK.";

export function addDeploy(program: Command): void {
  addBundleArguments(connectedCommand(program, "deploy"))
    .description("build functions and deploy them: all of them, or none")
    .option("--locked", "fail, and deploy nothing, if tfaas.lock would have to change")
    .option("-y, --yes", "replace a remote function that tfaas.lock does not list, without asking")
    .addHelpText("after", examples("tfaas deploy score.ts", "tfaas deploy handler.js --name echo --public"))
    .action(deploy);
}

async function deploy(files: string[], options: DeployOptions, command: Command): Promise<void> {
  const bundles = await bundleAll(files, options);
  const target = targetOf(options);
  const { client, isOwnHost } = await attestTarget(target, options);
  const isRemote = usesLock(target, isOwnHost);
  const result = await useAndClose(client, async () => {
    if (isRemote) await checkAgainstLock(client, target.pinned, bundles, options);
    return deployBundles(client, bundles);
  });
  if (isRemote && !options.locked) await recordInLock(client, target, result.functions);
  const lines = result.functions.map(({ name, id, hash, url }) => [
    styled("green", `Deployed ${name}`),
    `\n  id    ${id}\n  hash  ${hash}\n`,
    result.ca === null ? "" : `  url   ${url}\n`,
  ]);
  printResult(command, result, [lines, result.ca === null ? NO_HTTPS : `The CA for HTTPS callers is in ${result.ca}`]);
}

async function deployBundles(
  client: Client,
  bundles: Built[],
): Promise<{ functions: Deployment[]; ca: string | null }> {
  // First, so that no failure is reported after the deploy has happened.
  const ca = client.attestation.caCertificate === "" ? null : saveRealmCa(client.attestation);
  const functions = await whileWaiting("Deploying", () => client.deploy(bundles));
  for (const { manifest } of bundles) {
    const warning = tenancyWarning(manifest, client.attestation.tenants);
    if (warning) warn(warning);
  }
  return { functions, ca };
}
