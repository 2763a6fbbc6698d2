// TypeScript and JSX to JavaScript. Of all configuration files, only tsconfig.json has a say.
import { stripVTControlCharacters } from "node:util";
import { transformSync, type Options, type ReactConfig } from "@swc/core";
import { reasonOf } from "../../sdk/errors.js";
import { fail } from "../problem.js";
import type { SourceFile } from "./project.js";
import type { Tsconfig } from "./tsconfig.js";

type CompilerOptions = Tsconfig["options"];

export interface Transpiled {
  code: string;
  /** As JSON. */
  map?: string | undefined;
}

const TYPESCRIPT = /\.[cm]?tsx?$/i;
const COMMONJS_TYPESCRIPT = /^\s*(export\s*=|import\s+[\w$]+\s*=\s*require\s*\()/m;

export function needsTranspiling(file: SourceFile): boolean {
  // The user's JavaScript needs it only for exact columns in stack traces, and for newer syntax.
  return !file.installed || TYPESCRIPT.test(file.path) || file.path.endsWith(".jsx");
}

export function transpile(text: string, file: SourceFile, tsconfig: CompilerOptions): Transpiled {
  try {
    const { code, map } = transformSync(text, swcOptions(text, file.path, tsconfig));
    // An `import type` leaves this behind, which would turn a CommonJS file into a module.
    const usesCommonJs = /\b(module\.exports|exports\.[\w$]+)\s*=/.test(code);
    return { code: usesCommonJs ? code.replace(/^export \{ \};$/m, "") : code, map };
  } catch (error) {
    const report = stripVTControlCharacters(reasonOf(error));
    const reason = /^\s*[x×] (.+)$/m.exec(report)?.[1] ?? report.trim().split("\n")[0];
    // The quotation of a file with one line has no position above it.
    const line = /^\s*(?:,-|╭─)\[[^\]\n]*?(\d+):\d+\]/m.exec(report)?.[1] ?? /^\s*(\d+) [|│]/m.exec(report)?.[1];
    const place = { file: file.label, line: line === undefined ? undefined : Number(line) };
    fail(`syntax error: ${reason}`, "Fix the file, and build again.", place);
  }
}

function swcOptions(text: string, path: string, tsconfig: CompilerOptions): Options {
  const isTypeScript = TYPESCRIPT.test(path);
  const isCommonJs = isTypeScript && (path.endsWith(".cts") || COMMONJS_TYPESCRIPT.test(text));
  return {
    swcrc: false,
    configFile: false,
    inputSourceMap: false,
    sourceMaps: true,
    inlineSourcesContent: false,
    isModule: "unknown",
    ...(isCommonJs && { module: { type: "commonjs", ignoreDynamic: true } }),
    jsc: {
      target: "es2024",
      parser: isTypeScript
        ? { syntax: "typescript", tsx: path.endsWith("x"), decorators: true }
        : {
            syntax: "ecmascript",
            jsx: true,
            decorators: true,
            explicitResourceManagement: true,
            allowReturnOutsideFunction: true,
          },
      experimental: { keepImportAttributes: true },
      transform: {
        ...(tsconfig.experimentalDecorators
          ? { legacyDecorator: true, decoratorMetadata: tsconfig.emitDecoratorMetadata ?? false }
          : { decoratorVersion: "2022-03" }),
        useDefineForClassFields: !isTypeScript || definesClassFields(tsconfig),
        verbatimModuleSyntax: tsconfig.verbatimModuleSyntax ?? false,
        react: jsxOptions(tsconfig),
      },
    },
  };
}

function definesClassFields({ useDefineForClassFields, target = "esnext" }: CompilerOptions): boolean {
  return useDefineForClassFields ?? !/^es(3|5|6|201\d|202[01])$/i.test(target);
}

function jsxOptions({ jsx, jsxFactory, jsxFragmentFactory, jsxImportSource }: CompilerOptions): ReactConfig {
  if (jsx !== "react") return { runtime: "automatic", importSource: jsxImportSource ?? "react" };
  return {
    runtime: "classic",
    pragma: jsxFactory ?? "React.createElement",
    pragmaFrag: jsxFragmentFactory ?? "React.Fragment",
  };
}
