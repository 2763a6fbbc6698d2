// One map from the minified bundle to the user's files: paths and positions, and no source text.
import { GenMapping, maybeAddMapping, toEncodedMap } from "@jridgewell/gen-mapping";
import { eachMapping, traceSegment, TraceMap } from "@jridgewell/trace-mapping";
import type { SourceFile } from "../source/project.js";
import { SCHEME } from "./modules.js";

const MODULE_URL = new RegExp(`${SCHEME}:[^|]+`);

/** @param files The bundle's files, by URL. */
export function composeSourceMap(minified: string, linked: string, files: Map<string, SourceFile>): string {
  const linkedMap = new TraceMap(linked);
  const pathOf = pathChooser([...files.values()]);
  const paths = linkedMap.sources.map((source) => {
    const file = files.get(MODULE_URL.exec(source ?? "")?.[0] ?? "");
    return file && pathOf(file);
  });

  const composed = new GenMapping();
  eachMapping(new TraceMap(minified), (mapping) => {
    const generated = { line: mapping.generatedLine, column: mapping.generatedColumn };
    const segment =
      mapping.source === null ? null : traceSegment(linkedMap, mapping.originalLine - 1, mapping.originalColumn);
    const source = segment && segment.length !== 1 && paths[segment[1]];
    // webpack's own code maps to nothing, rather than to whichever file comes before it.
    if (!source) maybeAddMapping(composed, { generated });
    else maybeAddMapping(composed, { generated, source, original: { line: segment[2] + 1, column: segment[3] } });
  });
  const { version, sources, mappings } = toEncodedMap(composed);
  return JSON.stringify({ version, sources, names: [], mappings });
}

/** A path shows its package's version only if the bundle has more than one. */
function pathChooser(files: SourceFile[]): (file: SourceFile) => string {
  const lastId = new Map(files.map((file) => [file.package?.name, file.package?.id]));
  const ambiguous = new Set(
    files.filter((file) => lastId.get(file.package?.name) !== file.package?.id).map((file) => file.package?.name),
  );
  return (file) => (ambiguous.has(file.package?.name) ? file.id : file.label);
}
