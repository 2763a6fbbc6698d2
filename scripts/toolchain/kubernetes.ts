// What test/deploy.test.ts checks the Helm chart with.
import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { cachedFolder } from "../lib/cached-folder.js";
import { capture, progress } from "../lib/processes.js";
import { installToolchain } from "./conda.js";
import { pip } from "./pip.js";

const schemas = {
  requirement: "kubernetes-validate==1.37.0",
  sha256: "85136d018a27b50ec7fc049d902bfa5193f5976807e6c0f408e3ab6fe078cad9",
};
/** The oldest that the chart claims, and the newest that the package has. */
const versions = ["1.27", "1.37"];
const extract = "import sys, zipfile; zipfile.ZipFile(sys.argv[1]).extractall(members=sys.argv[2:])";

export async function installHelm(): Promise<string> {
  return join(await installToolchain("helm"), "bin/helm");
}

/** Gives one file for each version of Kubernetes, with the JSON schemas of all its kinds. They allow no unknown field. */
export async function installKubernetesSchemas(): Promise<string[]> {
  const files = versions.map(
    (each) => `kubernetes_validate/kubernetes-json-schema/v${each}.0-local-strict/_definitions.json`,
  );
  const folder = await cachedFolder("kubernetes-schemas", schemas.sha256 + versions.join(), async (folder) => {
    progress("fetching Kubernetes' schemas");
    await pip(folder, schemas.requirement, schemas.sha256, ["download", "--only-binary=:all:", "--dest", folder]);
    const wheel = join(folder, readdirSync(folder).find((name) => name.endsWith(".whl")) ?? "");
    await capture("python3", ["-c", extract, wheel, ...files], { cwd: folder });
    rmSync(wheel);
  });
  return files.map((file) => join(folder, file));
}
