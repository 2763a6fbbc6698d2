// `npm install` makes a package.json before `init` can run, so this is the one file that it may add to.
import { existsSync, readFileSync, realpathSync, renameSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { TfaasError } from "../../sdk/errors.js";
import { decodeFile, parseJsonFile } from "../../sdk/text-files.js";
import { packageRoot } from "../../shared/package-root.js";
import type { FileOutcome } from "./project.js";

const TOOLS = ["@swc/core", "@swc/jest", "@types/jest", "@types/node", "jest", "typescript"];
const SCRIPTS = { dev: "tfaas dev handler.ts", test: "jest", typecheck: "tsc" };
const NPM_DEFAULT_TEST = /^echo "Error: no test specified"/;
const SECTIONS = ["scripts", "dependencies", "devDependencies"] as const;

type Section = Record<string, string>;
type PackageJson = Partial<Record<(typeof SECTIONS)[number], Section>> & { jest?: unknown };

export interface PackageJsonPlan {
  apply(): FileOutcome;
  configuresJest: boolean;
  install: string;
  test: string;
}

export function planPackageJson(directory: string): PackageJsonPlan {
  const name = "package.json";
  const path = join(directory, name);
  const found = existsSync(path) ? read(path) : undefined;
  const json = found?.json ?? ({ name: packageNameFor(directory), private: true } as PackageJson);
  const installed = versionsIn(json);
  const ours = versionsIn(read(join(packageRoot, name)).json);
  const tools = Object.fromEntries(TOOLS.filter((tool) => !installed[tool]).map((tool) => [tool, ours[tool] ?? "*"]));
  const tfaas: Section = installed["tfaas"] ? {} : { tfaas: originOfThisCopy(directory) };
  const plan = { configuresJest: json.jest !== undefined, install: "npm install", test: "npm test" };

  const { test, ...scripts } = json.scripts ?? {};
  // A project with tests of its own has made its choices.
  if (test && !NPM_DEFAULT_TEST.test(test)) {
    const missing = Object.entries({ ...tfaas, ...tools }).map(([tool, version]) => `"${tool}@${version}"`);
    if (missing.length > 0) plan.install = `npm install --save-dev ${missing.join(" ")}`;
    if (!/\bjest\b/.test(test)) plan.test = "npx jest handler.test.ts";
    return { ...plan, apply: () => ({ name, action: "kept" }) };
  }

  json.scripts = { ...SCRIPTS, ...scripts };
  json.dependencies = { ...json.dependencies, ...tfaas };
  json.devDependencies = { ...json.devDependencies, ...tools };
  const apply = (): FileOutcome => {
    const text = `${JSON.stringify(json, null, /^[ \t]+(?=")/m.exec(found?.text ?? "")?.[0] ?? 2)}\n`;
    if (!found) {
      writeFileSync(path, text, { flag: "wx" });
      return { name, action: "created" };
    }
    replaceWhole(realpathSync(path), found.text.includes("\r\n") ? text.replaceAll("\n", "\r\n") : text);
    return { name, action: "extended", detail: "with the scripts and packages that it lacked" };
  };
  return { ...plan, apply };
}

const versionsIn = (json: PackageJson): Section => ({ ...json.dependencies, ...json.devDependencies });

function read(path: string): { text: string; json: PackageJson } {
  const text = decodeFile(path, readFileSync(path));
  const json = (text.trim() === "" ? {} : parseJsonFile(path, text)) as PackageJson;
  if (isObject(json) && SECTIONS.every((name) => json[name] === undefined || isObject(json[name])))
    return { text, json };
  throw new TfaasError(
    "BAD_INPUT",
    `${path} must be an object, as must its ${SECTIONS.join(", ")}. Fix it, and try again.`,
  );
}

const isObject = (value: unknown): boolean => typeof value === "object" && value !== null && !Array.isArray(value);

/** A bare version would fetch whatever has this name in the registry. */
function originOfThisCopy(directory: string): string {
  const installer = dirname(dirname(packageRoot));
  const manifest = join(installer, "package.json");
  const isInstalled = basename(dirname(packageRoot)) === "node_modules" && existsSync(manifest);
  const spec = isInstalled ? versionsIn(read(manifest).json)["tfaas"] : undefined;
  if (spec !== undefined && !spec.startsWith("file:")) return spec;
  const source = spec === undefined ? packageRoot : resolve(installer, spec.slice("file:".length));
  return `file:${relative(realpathSync(directory), existsSync(source) ? source : packageRoot)}`;
}

function packageNameFor(directory: string): string {
  return (
    basename(directory)
      .toLowerCase()
      .match(/[a-z0-9]+/g)
      ?.join("-")
      .replace(/^tfaas$/, "") || "functions"
  );
}

/** A full disk must not leave half of it. */
function replaceWhole(path: string, text: string): void {
  const draft = `${path}.${process.pid}.new`;
  writeFileSync(draft, text, { flag: "wx", mode: statSync(path).mode });
  renameSync(draft, path);
}
