import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { capture } from "../lib/processes.js";

/** Runs a pip command on one exact requirement, which pip checks against its hash before it runs any of it. */
export async function pip(folder: string, requirement: string, sha256: string, args: string[]): Promise<void> {
  await capture("python3", ["-c", "import sys, pip; assert sys.version_info >= (3, 10), sys.version"]).catch(
    (cause) => {
      throw new Error("the native build needs python3 to be Python 3.10 or later, with pip.", { cause });
    },
  );
  const requirements = join(folder, "requirements.txt");
  writeFileSync(requirements, `${requirement} --hash=sha256:${sha256}\n`);
  await capture("python3", ["-m", "pip", ...args, "--no-deps", "--disable-pip-version-check", "-r", requirements], {
    // Either of these in a user's pip configuration would refuse an install into a plain folder.
    env: { ...process.env, PIP_USER: "0", PIP_REQUIRE_VIRTUALENV: "0" },
  });
}
