import type { Command } from "commander";
import { saveRealmCa } from "../../sdk/home/realm-ca.js";
import { tenancyWarning } from "../../sdk/protocol/tenancy.js";
import { addBundleArguments, bundleAll, type BundleOptions } from "../bundles.js";
import { connectedCommand, withClient, type ConnectionOptions } from "../connection.js";
import { note, printResult } from "../output.js";
import { examples } from "../usage.js";

export function addDeploy(program: Command): void {
  addBundleArguments(connectedCommand(program, "deploy"))
    .description("build functions and deploy them: all of them, or none")
    .addHelpText("after", examples("tfaas deploy score.ts", "tfaas deploy handler.js --name echo --public"))
    .action(deploy);
}

async function deploy(files: string[], options: BundleOptions & ConnectionOptions, command: Command): Promise<void> {
  const bundles = await bundleAll(files, options);
  const result = await withClient(options, async (client) => {
    // First, so that no failure is reported after the deploy has happened.
    const ca = saveRealmCa(client.attestation);
    const functions = await client.deploy(bundles);
    for (const { manifest } of bundles) {
      const warning = tenancyWarning(manifest, client.attestation.tenants);
      if (warning) note(`warning: ${warning}`);
    }
    return { functions, ca };
  });
  const lines = result.functions.map(({ name, id, hash, url }) =>
    [`Deployed ${name}`, `  id    ${id}`, `  hash  ${hash}`, `  url   ${url}`].join("\n"),
  );
  printResult(command, result, [...lines, `The CA for HTTPS callers is in ${result.ca}`].join("\n"));
}
