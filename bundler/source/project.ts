// Names each file in a way that does not depend on where the project, or a package, is installed.
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { dirname, isAbsolute, join, relative, sep } from "node:path";
import { decodeText, parseJson, readBytes } from "./text.js";

const INSTALLED_PACKAGE = /^.*[\\/]node_modules[\\/]((?:@[^\\/]+[\\/])?[^\\/]+)(?=[\\/])/;

export interface Package {
  name: string;
  version: string;
  /** `name@version`, which all identical copies share. */
  id: string;
  directory: string;
}

export interface SourceFile {
  /** Where it is on this machine. Nothing in a bundle may derive from this. */
  path: string;
  /** What it is on any machine: `src/a.ts`, or `node_modules/zod@4.6.7/index.js`. */
  id: string;
  /** What messages call it: the id without the version. */
  label: string;
  /** Absent for the project's own files. */
  package?: Package;
  /** Whether it lies in node_modules, and so is not the user's to edit. */
  installed: boolean;
}

/** A package.json, and the folder that it governs. */
export interface Scope {
  directory: string;
  json: Record<string, unknown>;
}

export class Project {
  /** The folder of the package.json nearest to the handler, or else the handler's own. */
  readonly root: string;
  /** Each folder from which a package was taken, in the order of discovery. */
  readonly packages = new Map<string, Package>();
  private readonly scopes = new Map<string, Scope | undefined>();

  /** @param keptApart The `name@version` of packages whose copies are not interchangeable. */
  constructor(
    entryPath: string,
    private readonly keptApart: ReadonlySet<string>,
    readonly inputs: Set<string>,
  ) {
    this.root = this.scopeOf(dirname(entryPath))?.directory ?? dirname(entryPath);
  }

  identify(path: string): SourceFile {
    const inProject = portablePath(this.root, path);
    const installed = inProject.split("/").includes("node_modules");
    const owner = installed ? this.installedPackageOf(path) : this.linkedPackageOf(path);
    if (!owner) return { path, id: inProject, label: inProject, installed };
    const inPackage = portablePath(owner.directory, path);
    const id = `node_modules/${owner.id}/${inPackage}`;
    return { path, id, label: `node_modules/${owner.name}/${inPackage}`, package: owner, installed };
  }

  scopeOf(directory: string): Scope | undefined {
    if (!this.scopes.has(directory)) this.scopes.set(directory, this.findScope(directory));
    return this.scopes.get(directory);
  }

  private findScope(directory: string): Scope | undefined {
    const path = join(directory, "package.json");
    this.inputs.add(path);
    if (existsSync(path)) {
      return { directory, json: { ...(parseJson(decodeText(readBytes(path, path)), path) as object) } };
    }
    const parent = dirname(directory);
    return parent === directory || directory.endsWith(`${sep}node_modules`) ? undefined : this.scopeOf(parent);
  }

  private installedPackageOf(path: string): Package | undefined {
    const [directory, folderName] = INSTALLED_PACKAGE.exec(path) ?? [];
    return directory && folderName ? this.packageAt(directory, folderName.replace(sep, "/")) : undefined;
  }

  /** A workspace or a linked package is named as if installed, since a link may point anywhere. */
  private linkedPackageOf(path: string): Package | undefined {
    if (contains(this.root, path)) return undefined;
    let scope = this.scopeOf(dirname(path));
    for (; scope && !contains(scope.directory, this.root); scope = this.scopeOf(dirname(scope.directory))) {
      if (typeof scope.json.name === "string") return this.packageAt(scope.directory, scope.json.name);
    }
    return undefined;
  }

  private packageAt(directory: string, fallbackName: string): Package {
    const known = this.packages.get(directory);
    if (known) return known;
    const json = this.scopeOf(directory)?.json ?? {};
    const name = typeof json.name === "string" ? json.name : fallbackName;
    const version = typeof json.version === "string" ? json.version : "0.0.0";
    let id = `${name}@${version}`;
    if (this.keptApart.has(id)) {
      id += `~${createHash("sha256").update(portablePath(this.root, directory)).digest("hex").slice(0, 8)}`;
    }
    const found = { name, version, id, directory };
    this.packages.set(directory, found);
    return found;
  }
}

/** macOS may list a name in decomposed Unicode, and Windows with backslashes. */
export function portablePath(from: string, to: string): string {
  return relative(from, to).split(sep).join("/").normalize("NFC");
}

function contains(directory: string, path: string): boolean {
  const steps = relative(directory, path);
  return steps.split(sep)[0] !== ".." && !isAbsolute(steps);
}
