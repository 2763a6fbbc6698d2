import { Command, CommanderError } from "commander";
import { reasonOf, TfaasError } from "../sdk/errors.js";
import { packageVersion } from "../shared/package-root.js";
import { addAttest } from "./commands/attest.js";
import { addBuild } from "./commands/build.js";
import { addDelete } from "./commands/delete.js";
import { addDeploy } from "./commands/deploy.js";
import { addDoctor } from "./commands/doctor.js";
import { addDomainAdd } from "./commands/domain-add.js";
import { addDomainDelete } from "./commands/domain-delete.js";
import { addDomainList } from "./commands/domain-list.js";
import { addHostAllow } from "./commands/host-allow.js";
import { addHostApprove } from "./commands/host-approve.js";
import { addHostBackup } from "./commands/host-backup.js";
import { addHostDeny } from "./commands/host-deny.js";
import { addHostInit } from "./commands/host-init.js";
import { addHostRestore } from "./commands/host-restore.js";
import { addHostStart } from "./commands/host-start.js";
import { addHostStatus } from "./commands/host-status.js";
import { addHostStop } from "./commands/host-stop.js";
import { addHostUpgrade } from "./commands/host-upgrade.js";
import { addInvoke } from "./commands/invoke.js";
import { addList } from "./commands/list.js";
import { addLock } from "./commands/lock.js";
import { addMeasure } from "./commands/measure.js";
import { addRollback } from "./commands/rollback.js";
import { addSecretDelete } from "./commands/secret-delete.js";
import { addSecretGenerate } from "./commands/secret-generate.js";
import { addSecretImport } from "./commands/secret-import.js";
import { addSecretList } from "./commands/secret-list.js";
import { addSecretSet } from "./commands/secret-set.js";
import { addVerifyQuote } from "./commands/verify-quote.js";
import { addVersions } from "./commands/versions.js";
import { addWhoami } from "./commands/whoami.js";
import { note, printJson } from "./output.js";
import { examples, UsageError } from "./usage.js";

const EXIT_FAILED = 1;
const EXIT_WRONG_USAGE = 2;

/** Runs one command line, and gives its exit status. */
export async function run(args: string[]): Promise<number> {
  try {
    await createProgram().parseAsync(args, { from: "user" });
    return 0;
  } catch (thrown) {
    if (thrown instanceof CommanderError && thrown.exitCode === 0) return 0;
    const error = asTfaasError(thrown);
    const { code, message, requestId } = error;
    // From the raw arguments, as they may be what failed to parse.
    if (args.includes("--json")) printJson({ error: { code, message, requestId } });
    else note(`error: ${message}\n  (${code}${requestId ? `, request ${requestId}` : ""})`);
    return error instanceof UsageError ? EXIT_WRONG_USAGE : EXIT_FAILED;
  }
}

function createProgram(): Command {
  const program = new Command("tfaas")
    .description("Serverless JavaScript for machines that nobody has to trust.")
    .version(packageVersion)
    .option("--json", "print one JSON value on stdout, for failures too")
    .addHelpText("after", examples("tfaas deploy handler.ts", `tfaas invoke handler --data '{"income":52000}'`))
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({ outputError: () => undefined })
    .exitOverride();
  for (const add of [addDeploy, addInvoke, addBuild, addAttest, addLock, addList, addDelete, addWhoami]) add(program);
  for (const add of [addVersions, addRollback]) add(program);
  for (const add of [addDoctor, addMeasure]) add(program);

  const secret = program
    .command("secret")
    .description("keep values that only your functions can read")
    .addHelpText("after", examples("tfaas secret set BUREAU_KEY"));
  for (const add of [addSecretSet, addSecretImport, addSecretGenerate, addSecretList, addSecretDelete]) add(secret);

  const domain = program
    .command("domain")
    .description("serve functions under your own names")
    .addHelpText("after", examples("tfaas domain add app.example.com app"));
  for (const add of [addDomainAdd, addDomainList, addDomainDelete]) add(domain);

  const verify = program
    .command("verify")
    .description("check evidence, offline")
    .addHelpText("after", examples("tfaas verify quote quote.bin --collateral collateral.json"));
  addVerifyQuote(verify);

  const host = program
    .command("host")
    .description("run a host on this machine")
    .addHelpText("after", examples("tfaas host status"));
  for (const add of [addHostInit, addHostStart, addHostStatus, addHostStop, addHostAllow, addHostDeny]) add(host);
  for (const add of [addHostApprove, addHostUpgrade, addHostBackup, addHostRestore]) add(host);
  return program;
}

function asTfaasError(thrown: unknown): TfaasError {
  if (thrown instanceof TfaasError) return thrown;
  if (!(thrown instanceof CommanderError)) return new TfaasError("UNAVAILABLE", reasonOf(thrown), { cause: thrown });
  const reason = thrown.code === "commander.help" ? "no command was given" : thrown.message.replace(/^error: /, "");
  return new UsageError(`${reason}\nAdd --help to see the usage.`);
}
