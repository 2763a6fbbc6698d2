// Drops comments, white space and unused code, which an isolate would scan at each cold start.
// Nothing is renamed or inlined, so every frame and every name in an error is the user's own.
import { minify as swcMinify } from "@swc/core";

export async function minify(code: string): Promise<{ code: string; map: string }> {
  const output = await swcMinify(code, {
    module: false,
    ecma: 2022,
    mangle: false,
    compress: {
      defaults: false,
      unused: true,
      dead_code: true,
      side_effects: true,
      keep_fnames: true,
      keep_classnames: true,
      keep_fargs: true,
    },
    // V8 stores a source with even one wide character at two bytes for each.
    format: { asciiOnly: true, comments: false },
    sourceMap: true,
    inlineSourcesContent: false,
  });
  if (output.map === undefined) throw new Error("swc made no source map");
  return { code: output.code, map: output.map };
}
