import type { Sandbox } from "./sandbox.js";

/** Installs what the sandbox's package.json names, and runs none of its scripts. */
export async function installPackages(sandbox: Sandbox, command: "install" | "ci"): Promise<void> {
  const flags = ["--prefix", sandbox.dir, "--ignore-scripts", "--prefer-offline", "--no-audit", "--no-fund"];
  expect(await sandbox.run("npm", [command, ...flags])).toMatchObject({ status: 0 });
}
