// Puts webpack's errors and warnings in our words, each with its place and its import chain.
import webpack, { type Compilation, type Module } from "webpack";
import { compareText } from "../order.js";
import { describeProblem, ProblemError, type Problem } from "../problem.js";
import { UNAVAILABLE_BUILTINS } from "../source/node-builtins.js";
import type { SourceFile } from "../source/project.js";
import { BUILTIN_URL, type Modules } from "./modules.js";

/** The fields that webpack's many error classes have between them. */
interface Report extends Error {
  module?: Module | null;
  loc?: { start?: { line: number; column?: number } };
  error?: unknown;
}

export function diagnose(compilation: Compilation, modules: Modules): { errors: Problem[]; warnings: Problem[] } {
  const fileOf = (module: Module | null | undefined) => modules.files.get(module?.context ?? "")?.file;

  function explain(report: Report): Problem {
    const chain: string[] = [];
    for (let module = report.module; module; module = compilation.moduleGraph.getIssuer(module)) {
      const label = fileOf(module)?.label;
      if (label) chain.unshift(label);
    }
    const file = fileOf(report.module);
    const start = report.loc?.start;
    const place =
      file &&
      (start ? modules.sources.placeOf(file, { line: start.line, column: start.column ?? 0 }) : { file: file.label });
    if (!(report.error instanceof ProblemError)) return { ...reword(report), place, chain };
    const { problem } = report.error;
    const target = problem.place?.file ?? /^imports "(.*?)"/.exec(problem.cause)?.[1];
    return { ...problem, place: problem.place ?? place, chain: target ? [...chain, target] : chain };
  }

  const errors = compilation.errors.map(explain);
  const warnings: Problem[] = [];
  for (const report of compilation.warnings as Report[]) {
    // Named imports of JSON work, and TypeScript allows them.
    if (report.message.startsWith("Should not import the named export")) continue;
    const problem = explain(report);
    if (report.name === "ModuleNotFoundError") {
      warnings.push({
        ...problem,
        nextStep:
          "It is inside a try, or is optional for its package. It throws if reached, and the code may do without it.",
      });
    } else {
      (isMissingExport(report) && isChecked(fileOf(report.module), modules) ? errors : warnings).push(problem);
    }
  }
  warnings.push(...findUnavailableImports(compilation).map(explain));
  return { errors: inOrder(errors), warnings: inOrder(warnings) };
}

/** One report for each module of Node that an enclave cannot offer, from the first file that imports it. */
function findUnavailableImports({ modules, moduleGraph, chunkGraph }: Compilation): Report[] {
  const isBundled = (module: Module | null) => module !== null && chunkGraph.getNumberOfModuleChunks(module) > 0;
  const reports = new Map<string, Report>();
  for (const module of modules) {
    const request = module instanceof webpack.ExternalModule ? module.userRequest : "";
    if (!UNAVAILABLE_BUILTINS.has(request.slice(BUILTIN_URL.length))) continue;
    const [first] = [...moduleGraph.getIncomingConnections(module)]
      .filter(({ originModule }) => isBundled(originModule))
      .sort((a, b) => compareText(a.originModule?.context ?? "", b.originModule?.context ?? ""));
    if (!first) continue;
    const error = new ProblemError({
      cause: `imports "${request}", which an enclave cannot offer`,
      nextStep: "The import works, and a use throws. See docs/compatibility.md.",
    });
    const loc = first.dependency?.loc;
    reports.set(request, {
      name: "",
      message: "",
      error,
      module: first.originModule,
      loc: loc && "start" in loc ? loc : {},
    });
  }
  return [...reports.values()];
}

function isMissingExport(report: Report): boolean {
  return /was not found in|Can't import the named export/.test(report.message);
}

/** Packages probe for exports that may be absent, and decorator metadata mentions types as values. */
function isChecked(file: SourceFile | undefined, { sources }: Modules): boolean {
  return file !== undefined && !file.installed && !sources.tsconfigs.for(file).options.emitDecoratorMetadata;
}

function reword(report: Report): Pick<Problem, "cause" | "nextStep"> {
  const [summary = ""] = report.message.split("\n");
  if (summary.startsWith("Critical dependency")) {
    return {
      cause:
        "the name of this import is computed, so nothing is bundled for it, and unless it is a module of Node it throws",
      nextStep: "If the function needs it, import it by a fixed name.",
    };
  }
  if (report.name === "ModuleParseError") {
    const reason = summary.replace(/^Module parse failed: | \(\d+:\d+\)$/g, "");
    return { cause: `syntax error: ${reason}`, nextStep: "Fix the file, and build again." };
  }
  const nextStep = isMissingExport(report)
    ? "Check the name; import a type with `import type`."
    : "See docs/functions.md.";
  return { cause: summary, nextStep };
}

/** webpack reports in the order in which it happens to finish, and once for each use of an import. */
function inOrder(problems: Problem[]): Problem[] {
  const unique = new Map(problems.map((problem) => [describeProblem({ ...problem, chain: [] }), problem]));
  return [...unique.values()].sort(
    (a, b) => compareText(a.place?.file ?? "", b.place?.file ?? "") || (a.place?.line ?? 0) - (b.place?.line ?? 0),
  );
}
