import { dirname } from "node:path";
import { bundle } from "../index.js";
import { build, failure, installed, write, type Files } from "../test-support.js";

const importing = (request: string) => `type A = 1;\nimport value from "${request}";\nexport default () => value;`;

it("gives the place, the chain and the next step", async () => {
  const files = {
    "score.ts": importing("pdf-tools"),
    ...installed("pdf-tools", { "index.js": '\n\nmodule.exports = require("node:child_process");' }),
  };
  expect((await build(files)).warnings.flatMap((warning) => warning.split("\n"))).toEqual([
    'node_modules/pdf-tools/index.js:3: imports "node:child_process", which an enclave cannot offer',
    "  score.ts -> node_modules/pdf-tools/index.js -> node:child_process",
    "  The import works, and a use throws. See docs/compatibility.md.",
  ]);
});

it.each<[string, Files, RegExp]>([
  ["@scope/gone/deep", {}, /^f.ts:2: .*cannot be found.*npm install @scope\/gone$/s],
  ["./gone.js", {}, /^f.ts:2: imports ".\/gone.js", which cannot be found/],
  ["node:gone", {}, /^f.ts:2: imports "node:gone", which is not a module of Node/],
  ["https://example.com/a.js", {}, /neither a file nor a package/],
  ["./a.js", { "a.ts": "\n\n\n\nconst = 1;\n\n" }, /^a.ts:5: syntax error: .*\n {2}f.ts -> a.ts\n/],
  ["pkg", installed("pkg", { "index.js": "\n\n}" }), /^node_modules\/pkg\/index.js:3: syntax error.*f.ts -> /s],
  ["./a.json", { "a.json": '{\n"a": 1,\n}' }, /^a.json:3: invalid JSON/],
  ["./a.wasm", { "a.wasm": "text" }, /^a.wasm: .*magic word/],
  ["./a.png", { "a.png": "" }, /kind of file.*type: "bytes"/s],
  ["./a.js", { "a.ts": "export const other = 1;" }, /^f.ts:3: export 'default' .* was not found in '.\/a.js'/],
  ["pkg", installed("pkg", { "index.js": 'require("./a.node");', "a.node": "" }), /index.js:1: .*native addon/],
  ["pkg", installed("pkg", { "index.js": 'require("bindings")("a");' }), /native addon/],
  ["\\u001b[2J", {}, /^f.ts:2: imports "\\u001b\[2J"/],
])("explains a failing import of %s (%#)", async (request, files, message) => {
  expect(await failure({ "f.ts": importing(request), ...files })).toMatch(message);
});

it.each([
  ["\n\n\nexport default () => {\n  return 1 +;\n};", 5],
  ["export default () => 1 +;\n", 1],
  ["export default (list) => list[7:9];", 1],
])("gives the line of a syntax error in the handler's file (%#)", async (source, line) => {
  expect(await failure({ "f.ts": source })).toMatch(new RegExp(`^f.ts:${line}: syntax error`));
});

it("reports every problem, in order", async () => {
  const message = await failure({ "f.ts": 'import "b";\nimport "a";\nexport default () => 1;' });
  expect(message.match(/^f.ts:\d: imports "."/gm)).toEqual(['f.ts:1: imports "b"', 'f.ts:2: imports "a"']);
});

it("says what is wrong with the path that it is given", async () => {
  const path = write({ "notes.txt": "" });
  await expect(bundle(`${path}.ts`)).rejects.toThrow("cannot find the file");
  await expect(bundle(dirname(path))).rejects.toThrow("is not a file");
  await expect(bundle(path)).rejects.toThrow("is not JavaScript or TypeScript");
});
