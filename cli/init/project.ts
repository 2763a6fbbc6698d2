import { existsSync, lstatSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { reasonOf, TfaasError } from "../../sdk/errors.js";
import { planPackageJson } from "./package-json.js";
import { GITIGNORE, HANDLER, HANDLER_TEST, JEST_CONFIG, TSCONFIG } from "./templates.js";

export interface FileOutcome {
  name: string;
  action: "created" | "extended" | "kept" | "skipped";
  detail?: string | undefined;
}

/** Writes whichever files the folder lacks. Gives the commands that then install and test the project. */
export function makeProject(directory: string): { files: FileOutcome[]; install: string; test: string } {
  try {
    mkdirSync(directory, { recursive: true });
    // First, so that a package.json that cannot be read leaves the folder as it was.
    const plan = planPackageJson(directory);
    const handler = join(directory, "handler.ts");
    const hasOwnHandler = existsSync(handler) && !isTemplate(handler);
    const hasOwnJest = plan.configuresJest || readdirSync(directory).some((name) => name.startsWith("jest.config."));
    const files = [
      plan.apply(),
      create(directory, "handler.ts", HANDLER),
      create(directory, "handler.test.ts", HANDLER_TEST, hasOwnHandler && "it would not fit your handler.ts"),
      create(directory, "jest.config.mjs", JEST_CONFIG, hasOwnJest && "Jest has a config already"),
      create(directory, "tsconfig.json", TSCONFIG),
      withEnvReminder(directory, create(directory, ".gitignore", GITIGNORE)),
    ];
    return { files, install: plan.install, test: plan.test };
  } catch (cause) {
    if (cause instanceof TfaasError) throw cause;
    const message = `Cannot make a project in ${directory}: ${reasonOf(cause)}. Name a folder that you can write to.`;
    throw new TfaasError("BAD_INPUT", message, { cause });
  }
}

/** `dev` reads secrets from .env, and many a .gitignore would let that be committed. */
function withEnvReminder(directory: string, outcome: FileOutcome): FileOutcome {
  const path = join(directory, outcome.name);
  const text = statSync(path, { throwIfNoEntry: false })?.isFile() ? readFileSync(path, "utf8") : "";
  if (/^\uFEFF?(\*\*\/|\/|\*)?\.env\*?\s*$/m.test(text)) return outcome;
  return { ...outcome, detail: "add .env to it, as that is where tfaas dev reads secrets" };
}

const isTemplate = (path: string): boolean => lstatSync(path).isFile() && readFileSync(path, "utf8") === HANDLER;

function create(directory: string, name: string, text: string, objection: string | false = false): FileOutcome {
  const path = join(directory, name);
  if (lstatSync(path, { throwIfNoEntry: false })) return { name, action: "kept" };
  if (objection) return { name, action: "skipped", detail: objection };
  writeFileSync(path, text, { flag: "wx" });
  return { name, action: "created" };
}
