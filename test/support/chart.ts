// Renders the Helm chart in deploy/, and judges the result by Kubernetes' own schemas.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import Ajv from "ajv";
import { loadAll } from "js-yaml";
import { installHelm, installKubernetesSchemas } from "../../scripts/toolchain/kubernetes.js";
import { packageRoot } from "../../shared/package-root.js";

export const CHART = join(packageRoot, "deploy/helm/tfaas");

export type KubernetesObject = ReturnType<typeof JSON.parse>;

let program: string;
let versions: { ajv: Ajv; definitions: Record<string, KubernetesObject> }[];

export async function setUpHelm(): Promise<void> {
  program = await installHelm();
  versions = (await installKubernetesSchemas()).map((file) => {
    const { $defs } = JSON.parse(readFileSync(file, "utf8"));
    const ajv = new Ajv({ strict: false, validateSchema: false, validateFormats: false, inlineRefs: false });
    return { ajv: ajv.addSchema({ $defs }, "kubernetes"), definitions: $defs };
  });
}

/** It never reads the user's own kubeconfig. */
export function helm(...args: string[]): string {
  return execFileSync(program, args, { env: { KUBECONFIG: "/dev/null" }, encoding: "utf8", stdio: "pipe" });
}

export function render(values: string): KubernetesObject[] {
  return loadAll(helm("template", "tfaas", CHART, "--set", values)).filter(Boolean);
}

export function schemaProblems(object: KubernetesObject): string[] {
  const isItsKind = ({ group, version, kind }: Record<string, string>) =>
    kind === object.kind && [group, version].filter(Boolean).join("/") === object.apiVersion;
  return versions.flatMap(({ ajv, definitions }) => {
    const name = Object.keys(definitions).find((each) =>
      definitions[each]["x-kubernetes-group-version-kind"]?.some(isItsKind),
    );
    if (name === undefined) return [`There is no ${object.kind} in ${object.apiVersion}`];
    return ajv.validate(`kubernetes#/$defs/${name}`, object) ? [] : [`${object.kind}: ${JSON.stringify(ajv.errors)}`];
  });
}
