// The modules of one build, by the only names that webpack gets to see. As those hold no path of this
// machine, nothing that webpack derives from them (ids, order, identifiers) can depend on one.
import { fail } from "../problem.js";
import type { BundledFile } from "../source/package-copies.js";
import type { SourceFile } from "../source/project.js";
import type { ImportKind } from "../source/resolver.js";
import { formatOf, type Format, type Loaded, type Sources } from "../source/sources.js";

export const SCHEME = "tfaas";
export const START_URL = `${SCHEME}:start`;
/** With a module's name after it. webpack leaves these to the enclave's `require`. */
export const BUILTIN_URL = "node:";
const EMPTY_URL = `${SCHEME}:empty`;
const TYPES_URL = `${SCHEME}:types`;

export class Modules {
  readonly files = new Map<string, BundledFile>();
  /** Folders that an import with a pattern reaches, each as a file that might lie in it. */
  readonly folders = new Map<string, SourceFile>();
  private readonly generated: Map<string, string>;

  constructor(
    readonly sources: Sources,
    private readonly entryFooter: string,
  ) {
    this.generated = new Map([
      // Required, so that `require.main === module` is false in the handler's file, as on Lambda.
      [START_URL, `module.exports = require("${this.add(sources.entry, "script")}");`],
      [EMPTY_URL, ""],
      [TYPES_URL, "export {};"],
    ]);
  }

  /** Gives the URL of what an import means. `type` is the import's attribute of that name. */
  resolve(importerUrl: string, request: string, kind: ImportKind, type: string | undefined): string {
    const importing = this.files.get(importerUrl);
    const importer = importing?.file ?? this.folders.get(importerUrl);
    if (!importer) return request;
    // Under `verbatimModuleSyntax`, `import { type Config }` stays, and would bring in the whole SDK.
    if (request === "tfaas" && kind === "import") return TYPES_URL;

    importing?.imports.push({ request, kind });
    const file = this.sources.resolver.resolve(importer, request, kind);
    if (!file) return EMPTY_URL;
    if ("builtin" in file) return BUILTIN_URL + file.builtin;
    const format = type === "text" || type === "bytes" || type === "json" ? type : formatOf(file.path);
    if (format) return this.add(file, format);
    fail(
      `imports "${request}", a kind of file that tfaas does not know`,
      `Add \`with { type: "text" }\` or \`with { type: "bytes" }\` to the import.`,
    );
  }

  load(url: string): Loaded {
    const module = this.files.get(url);
    if (!module) return { type: "javascript/auto", code: this.generated.get(url) ?? "" };
    const loaded = this.sources.load(module.file, module.format);
    const isEntry = module.file.id === this.sources.entry.id && module.format === "script";
    return isEntry ? { ...loaded, code: loaded.code + this.entryFooter } : loaded;
  }

  private add(file: SourceFile, format: Format): string {
    const url = urlOf(format, file);
    if (!this.files.has(url)) this.files.set(url, { file, format, imports: [] });
    return url;
  }
}

/** Escapes all that means something in a webpack request. */
export function urlOf(kind: Format | "folder", file: SourceFile): string {
  return `${SCHEME}:${kind}/${encodeURIComponent(file.id).replace(/[!'()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16)}`)}`;
}
