// Finds the tsconfig.json that governs a file.
import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { createPathsMatcher, parseTsconfig, type TsConfigJson } from "get-tsconfig";
import { parse, printParseErrorCode, type ParseError } from "jsonc-parser";
import { reasonOf } from "../../sdk/errors.js";
import { fail, ProblemError } from "../problem.js";
import { portablePath, type SourceFile } from "./project.js";
import { decodeText, lineAt, readBytes } from "./text.js";

export interface Tsconfig {
  options: TsConfigJson.CompilerOptions;
  /** Where `paths` and `baseUrl` say that an import may be, best first. */
  candidatesFor(request: string): string[];
}

const NO_TSCONFIG: Tsconfig = { options: {}, candidatesFor: () => [] };

export class Tsconfigs {
  private readonly byDirectory = new Map<string, Tsconfig>();

  constructor(
    private readonly projectRoot: string,
    private readonly inputs: Set<string>,
  ) {}

  for(file: SourceFile): Tsconfig {
    if (file.installed) return NO_TSCONFIG;
    const directory = dirname(file.path);
    const tsconfig = this.byDirectory.get(directory) ?? this.read(this.find(directory));
    this.byDirectory.set(directory, tsconfig);
    return tsconfig;
  }

  private find(directory: string): string | undefined {
    const path = join(directory, "tsconfig.json");
    this.inputs.add(path);
    if (existsSync(path)) return path;
    return dirname(directory) === directory ? undefined : this.find(dirname(directory));
  }

  private read(path: string | undefined): Tsconfig {
    if (path === undefined) return NO_TSCONFIG;
    const file = portablePath(this.projectRoot, path);
    const files = new CheckedFiles(this.projectRoot, this.inputs);
    try {
      const config = parseTsconfig(path, files);
      const matcher = createPathsMatcher({ path, config });
      return { options: config.compilerOptions ?? {}, candidatesFor: matcher ?? (() => []) };
    } catch (error) {
      if (files.error) throw files.error;
      fail(reasonOf(error), "Fix the file, or install the package that it extends.", { file });
    }
  }
}

/**
 * get-tsconfig reads only UTF-8, and silently skips what it cannot parse. It asks its cache before it
 * reads each file of an `extends` chain, so this cache does the reading for it.
 */
class CheckedFiles extends Map<string, string> {
  /** Kept, as get-tsconfig replaces what a read throws with an error of its own. */
  error: ProblemError | undefined;

  constructor(
    private readonly projectRoot: string,
    private readonly inputs: Set<string>,
  ) {
    super();
  }

  override get(key: string): string | undefined {
    // It also asks before it looks for a file.
    const sought = /^existsSync:(.*)$/s.exec(key)?.[1];
    if (sought !== undefined) this.inputs.add(resolve(sought));
    const path = /^readFileSync:(.*):utf8$/s.exec(key)?.[1];
    if (path === undefined) return super.get(key);
    this.inputs.add(resolve(path));
    const file = portablePath(this.projectRoot, path);
    const text = decodeText(readBytes(path, file));
    const errors: ParseError[] = [];
    parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
    const [first] = errors;
    if (!first) return text;
    const place = { file, line: lineAt(text, first.offset) };
    const cause = `invalid JSON: ${printParseErrorCode(first.error)}`;
    this.error = new ProblemError({ cause, nextStep: "Fix the file, and build again.", place });
    throw this.error;
  }
}
