// Finds the tsconfig.json that governs a file.
import { dirname } from "node:path";
import { createPathsMatcher, findTsconfig, parseTsconfig, type TsConfigJson } from "get-tsconfig";
import { fail, messageOf } from "../problem.js";
import { portablePath, type SourceFile } from "./project.js";

export interface Tsconfig {
  options: TsConfigJson.CompilerOptions;
  /** Where `paths` and `baseUrl` say that an import may be, best first. */
  candidatesFor(request: string): string[];
}

const NO_TSCONFIG: Tsconfig = { options: {}, candidatesFor: () => [] };

export class Tsconfigs {
  private readonly byDirectory = new Map<string, Tsconfig>();

  constructor(private readonly projectRoot: string) {}

  for(file: SourceFile): Tsconfig {
    if (file.installed) return NO_TSCONFIG;
    const directory = dirname(file.path);
    const tsconfig = this.byDirectory.get(directory) ?? this.read(findTsconfig(directory));
    this.byDirectory.set(directory, tsconfig);
    return tsconfig;
  }

  private read(path: string | undefined): Tsconfig {
    if (path === undefined) return NO_TSCONFIG;
    const file = portablePath(this.projectRoot, path);
    try {
      const config = parseTsconfig(path);
      const matcher = createPathsMatcher({ path, config });
      return { options: config.compilerOptions ?? {}, candidatesFor: matcher ?? (() => []) };
    } catch (error) {
      fail(messageOf(error), "Fix the file, or install the package that it extends.", { file });
    }
  }
}
