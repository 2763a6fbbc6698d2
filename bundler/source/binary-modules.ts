// Binary files as JavaScript modules, since a function has no files to read.
import { reasonOf } from "../../sdk/errors.js";
import { fail } from "../problem.js";
import { isRelative } from "./resolver.js";

// Node has this global, but TypeScript declares it only with the DOM.
declare const WebAssembly: {
  Module: {
    new (bytes: Uint8Array): object;
    imports(module: object): { module: string }[];
    exports(module: object): { name: string }[];
  };
};

const DECODE_BASE64 = `function decodeBase64(text) {
  if (Uint8Array.fromBase64) return Uint8Array.fromBase64(text);
  const digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  const bytes = new Uint8Array((text.length * 3) >> 2);
  for (let read = 0, written = 0, bits = 0; read < text.length; read++) {
    bits = (bits << 6) | digits.indexOf(text[read]);
    if (read % 4) bytes[written++] = bits >> (6 - 2 * (read % 4));
  }
  return bytes;
}`;

export function bytesModule(bytes: Buffer): string {
  return `${DECODE_BASE64}\nmodule.exports = ${decodeExpression(bytes)};`;
}

/**
 * The default export is the compiled module, as on Workers. If all that it imports are files, its own
 * exports are named exports too, as in Node; it is instantiated only if one of those is used.
 */
export function wasmModule(bytes: Buffer, shownAs: string): string {
  const { imports, exports } = inspectWasm(bytes, shownAs);
  const lines = [
    DECODE_BASE64,
    `const compiled = /*#__PURE__*/ new WebAssembly.Module(${decodeExpression(bytes)});`,
    "export default compiled;",
  ];
  if (!imports.every(isRelative)) return lines.join("\n");

  const quoted = imports.map((request) => JSON.stringify(request));
  const importObject = quoted.map((request, index) => `${request}: import${index}`).join(", ");
  return [
    ...quoted.map((request, index) => `import * as import${index} from ${request};`),
    ...lines,
    "let instance;",
    `const exported = (name) => (instance ??= new WebAssembly.Instance(compiled, { ${importObject} })).exports[name];`,
    ...exports.map((name, index) => {
      const key = JSON.stringify(name);
      return `const export${index} = /*#__PURE__*/ exported(${key});\nexport { export${index} as ${key} };`;
    }),
  ].join("\n");
}

function inspectWasm(bytes: Buffer, shownAs: string): { imports: string[]; exports: string[] } {
  try {
    const compiled = new WebAssembly.Module(bytes);
    return {
      imports: [...new Set(WebAssembly.Module.imports(compiled).map(({ module }) => module))],
      exports: WebAssembly.Module.exports(compiled)
        .map(({ name }) => name)
        .filter((name) => name !== "default"),
    };
  } catch (error) {
    fail(reasonOf(error), "Build the file again; if it uses new WebAssembly features, use a newer Node.", {
      file: shownAs,
    });
  }
}

function decodeExpression(bytes: Buffer): string {
  return `/*#__PURE__*/ decodeBase64("${bytes.toString("base64").replace(/=+$/, "")}")`;
}
