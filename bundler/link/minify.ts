// Drops comments, white space and unused code, which an isolate would scan at each cold start.
// Only webpack's own names are shortened and nothing is inlined, so each frame of a stack, and each name
// in a message, is the user's.
import { minify as swcMinify } from "@swc/core";

const WORD = /[\p{ID_Start}$_][\p{ID_Continue}$]*/gu;
const WEBPACK_NAME = /__webpack_|__unused_webpack_|__WEBPACK_/;

export async function minify(code: string): Promise<{ code: string; map: string }> {
  const reserved = [...new Set(code.match(WORD))].filter((word) => !WEBPACK_NAME.test(word));
  const output = await swcMinify(code, {
    module: false,
    ecma: 2022,
    // With `mangle: false`, swc would rename a class that shares its name with a global: Map to Map1.
    mangle: { reserved, keep_fnames: true, keep_classnames: true },
    compress: {
      defaults: false,
      unused: true,
      dead_code: true,
      side_effects: true,
      keep_fnames: true,
      keep_classnames: true,
      keep_fargs: true,
    },
    format: { comments: false },
    sourceMap: true,
    inlineSourcesContent: false,
  });
  if (output.map === undefined) throw new Error("swc made no source map");
  return { code: output.code, map: output.map };
}
