import type { Command } from "commander";
import { TfaasError } from "../../sdk/errors.js";
import type { Client, Deployment } from "../../sdk/index.js";
import { chooseVersion, parseVersionChoice, revokedOrigin } from "../../sdk/versions.js";
import { confirmLoss } from "../confirm.js";
import {
  attestTarget,
  connectedCommand,
  functionArgument,
  targetOf,
  useAndClose,
  type ConnectionOptions,
} from "../connection.js";
import { checkAgainstLock, recordInLock, usesLock, type LockingOptions } from "../deploy-lock.js";
import { printResult } from "../output.js";
import { styled } from "../style.js";
import { checkUsage, examples } from "../usage.js";

type RollbackOptions = ConnectionOptions & LockingOptions & { to?: number | string };

export function addRollback(program: Command): void {
  connectedCommand(program, "rollback")
    .description("make an earlier version of a function serve again; each rollback goes one deploy further back")
    .argument("<name>", "the function's name", functionArgument)
    .option("--to <version>", 'a number or a hash from "tfaas versions"', (to) =>
      checkUsage(() => parseVersionChoice(to)),
    )
    .option("--locked", "fail, and change nothing, if tfaas.lock would have to change")
    .option("-y, --yes", "do not ask about a revoked key's version, or a remote function that tfaas.lock does not list")
    .addHelpText("after", examples("tfaas rollback score", "tfaas rollback score --to 3"))
    .action(rollback);
}

async function rollback(nameOrId: string, options: RollbackOptions, command: Command): Promise<void> {
  const target = targetOf(options);
  const { client, isOwnHost } = await attestTarget(target, options);
  const isRemote = usesLock(target, isOwnHost);
  const name = nameOrId.replace(/.*\//, "");
  const { chosen, result } = await useAndClose(client, async () => {
    const chosen = chooseVersion(name, await client.versions(nameOrId), options.to);
    if (chosen.keyRevoked && !chosen.current && !options.yes) {
      await confirmLoss(`${revokedOrigin(name, chosen)} Its code, ${chosen.hash}, would get your secrets and inputs.`);
    }
    if (isRemote) await checkAgainstLock(client, target.pinned, [{ name, hash: chosen.hash }], options);
    const result = await client.rollback(nameOrId, { to: chosen.version });
    if (isRemote) await checkIsSigned(client, result);
    return { chosen, result };
  });
  if (isRemote && !options.locked)
    await recordInLock(client, target, [result], `Then roll back with --to ${result.version}.`);
  const outcome = chosen.current ? `${name} was already at` : `Rolled ${name} back to`;
  printResult(command, result, [styled("green", `${outcome} version ${result.version}`), `\n  hash  ${result.hash}`]);
}

// The hash came from the host, so only the provider's own signature can put it in the lock.
async function checkIsSigned(client: Client, { name, id, hash }: Deployment): Promise<void> {
  if ((await client.describe(id)).hash === hash) return;
  const message = `"${name}" changed again during the rollback, so nothing was pinned. See "tfaas versions ${name}".`;
  throw new TfaasError("FUNCTION_CHANGED", message, { mayHaveRun: true });
}
