import type { Command } from "commander";
import { parseIdOrToken } from "../../sdk/tokens.js";
import { connectedCommand, functionArgument, withClient, type ConnectionOptions } from "../connection.js";
import { parseLifetime } from "../lifetime.js";
import { note, printResult, table } from "../output.js";
import { checkUsage, examples } from "../usage.js";

export function addToken(program: Command): void {
  const token = program
    .command("token")
    .description("let others call one private function")
    .addHelpText("after", examples("tfaas token create score --label shop --expires 90d"));
  connectedCommand(token, "create")
    .description("make a token that calls one function and does nothing else, and print it once")
    .argument("<function>", "the name of one of yours", functionArgument)
    .option("--label <text>", "whom it is for; the function sees it in ctx.caller")
    .option("--expires <time>", "how long it lasts, as in 30m, 12h, 90d or 1y (default: until revoked)", parseLifetime)
    .addHelpText("after", examples("tfaas token create score --label shop --expires 90d"))
    .action(create);
  connectedCommand(token, "list")
    .description("list your tokens, without their secrets")
    .argument("[function]", "only this function's", functionArgument)
    .addHelpText("after", examples("tfaas token list", "tfaas token list score --json"))
    .action(list);
  connectedCommand(token, "revoke")
    .description("refuse a token from its next call on")
    .argument("<id>", 'as "tfaas token list" shows it, or the token itself', (id) =>
      checkUsage(() => parseIdOrToken(id)),
    )
    .addHelpText("after", examples("tfaas token revoke score.5f0c1a9e77d2b344"))
    .action(revoke);
}

async function create(
  name: string,
  options: ConnectionOptions & { label?: string; expires?: number },
  command: Command,
) {
  const { label, expires: expiresInMs } = options;
  const created = await withClient(options, (client) => client.createToken(name, { label, expiresInMs }));
  const expiry = created.expiresAt ? `expires at ${created.expiresAt}` : "never expires";
  note(`Created token ${created.id}, which ${expiry}. Copy it now, as it cannot be shown again.`);
  printResult(command, created, created.token);
}

async function list(name: string | undefined, options: ConnectionOptions, command: Command): Promise<void> {
  const tokens = await withClient(options, (client) => client.listTokens(name));
  const expiry = (at?: string) => (at && new Date(at) <= new Date() ? `${at} (expired)` : (at ?? "never"));
  const rows = tokens.map((token) => [
    token.id,
    token.name,
    token.label ?? "",
    token.createdAt,
    expiry(token.expiresAt),
  ]);
  const text = table([["ID", "FUNCTION", "LABEL", "CREATED", "EXPIRES"], ...rows]);
  printResult(command, { tokens }, rows.length > 0 ? text : 'No tokens yet. "tfaas token create" makes one.');
}

async function revoke(idOrToken: string, options: ConnectionOptions, command: Command): Promise<void> {
  const id = await withClient(options, (client) => client.revokeToken(idOrToken));
  printResult(command, { revoked: id }, `Revoked ${id}`);
}
