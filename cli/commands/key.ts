import type { Command } from "commander";
import { parseKeyLabel } from "../../sdk/keys.js";
import { confirmLoss } from "../confirm.js";
import { connectedCommand, withClient, type ConnectionOptions } from "../connection.js";
import { note, printResult, table, warn } from "../output.js";
import { checkUsage, examples } from "../usage.js";

const labelArgument = (label: string) => checkUsage(() => parseKeyLabel(label));

export function addKey(program: Command): void {
  const key = program
    .command("key")
    .description("give other machines keys of their own, and revoke a lost one")
    .addHelpText("after", examples("tfaas key create ci --deploy-only"));
  connectedCommand(key, "create")
    .description("make a further key for this host, and print it once, as one line for TFAAS_KEY")
    .argument("<label>", "a name for it", labelArgument)
    .option("--deploy-only", "it can deploy and list functions, and nothing else")
    .addHelpText("after", examples("tfaas key create spare > spare.key", "tfaas key create ci --deploy-only"))
    .action(create);
  connectedCommand(key, "list")
    .description("list the keys that this host accepts as yours")
    .addHelpText("after", examples("tfaas key list"))
    .action(list);
  connectedCommand(key, "revoke")
    .description("end a key's rights on this host at once; what it deployed goes on running")
    .argument("<label>", 'as "tfaas key list" shows it', labelArgument)
    .option("-y, --yes", "do not ask first if it is the key in use")
    .addHelpText("after", examples("tfaas key revoke ci"))
    .action(revoke);
}

async function create(label: string, options: ConnectionOptions & { deployOnly?: boolean }, command: Command) {
  const { deployOnly = false } = options;
  const key = await withClient(options, (client) => client.createKey(label, { deployOnly }));
  note(`Created the ${rightsOf({ deployOnly })} key "${label}", for TFAAS_KEY. Copy it now, as it is kept nowhere.`);
  printResult(command, { label, deployOnly, key }, key);
}

async function list(options: ConnectionOptions, command: Command): Promise<void> {
  const keys = await withClient(options, (client) => client.listKeys());
  const rows = keys.map((key) => [
    key.label,
    rightsOf(key),
    key.createdAt ?? "",
    key.createdBy ?? "",
    key.inUse ? "yes" : "",
  ]);
  printResult(command, { keys }, table([["LABEL", "RIGHTS", "CREATED", "BY", "IN USE"], ...rows]));
}

async function revoke(label: string, options: ConnectionOptions & { yes?: boolean }, command: Command): Promise<void> {
  const keys = await withClient(options, async (client) => {
    const before = await client.listKeys();
    const isOwn = before.some((key) => key.inUse && key.label === label);
    // The host refuses to revoke the last, so there is nothing to ask about that.
    if (isOwn && !options.yes && before.some((key) => !key.inUse && !key.deployOnly)) {
      await confirmLoss(`"${label}" is the key in use. Unless you hold another full key, this locks you out for good.`);
    }
    await client.revokeKey(label);
    return isOwn ? before : client.listKeys();
  });
  const created = keys.filter((key) => key.createdBy === label).map((key) => `"${key.label}"`);
  if (created.length > 0)
    warn(`Keys that it created still work: ${created.join(", ")}. Revoke any that you do not know.`);
  printResult(command, { revoked: label }, `Revoked ${label}`);
}

const rightsOf = ({ deployOnly }: { deployOnly: boolean }) => (deployOnly ? "deploy-only" : "full");
