import { build, call, failure, installed, run } from "../test-support.js";

// (module (func (export "add") (param i32 i32) (result i32) (i32.add (local.get 0) (local.get 1))))
const ADD_WASM = Buffer.from(
  "0061736d0100000001070160027f7f017f030201000707010361646400000a09010700200020016a0b",
  "hex",
);
// (module (import "./glue.js" "seven" (func (result i32))) (export "seven" (func 0)))
const IMPORTING_WASM = Buffer.from(
  "0061736d010000000105016000017f021301092e2f676c75652e6a7305736576656e000007090105736576656e0000",
  "hex",
);

it("imports JSON and text", async () => {
  const files = {
    "f.ts": `import data from "./a.json" with { type: "json" }; import { n } from "./a.json";
      import page from "./a.html"; import raw from "./a.tpl" with { type: "text" };
      export default () => [data, n, page, raw, require("./a.html")];`,
    "a.json": '\uFEFF{ "n": 1 }',
    "a.html": "<p>é😀</p>\r\n",
    "a.tpl": "${x}",
  };
  expect(await run(files)).toEqual([{ n: 1 }, 1, "<p>é😀</p>\n", "${x}", "<p>é😀</p>\n"]);
});

it.each([0, 1, 2, 256])("imports %i bytes unchanged", async (length) => {
  const bytes = Uint8Array.from({ length }, (_, index) => 255 - index);
  const source = 'import bytes from "./a.png" with { type: "bytes" }; export default () => [...bytes];';
  expect(await run({ "f.ts": source, "a.png": bytes })).toEqual([...bytes]);
});

it("imports WebAssembly from a hoisted package, as a module or by its exports", async () => {
  const source = `import compiled, { add } from "pkg/add.wasm";
    export default () => [add(1, 2), new WebAssembly.Instance(compiled).exports.add(3, 4)];`;
  const files = { "app/f.ts": source, "app/package.json": "{}", ...installed("pkg", { "add.wasm": ADD_WASM }) };
  expect(await run(files)).toEqual([3, 7]);
});

it("links WebAssembly to the files that it imports", async () => {
  const source = 'import * as wasm from "./a.wasm"; export default () => wasm.seven();';
  expect(await run({ "f.ts": source, "a.wasm": IMPORTING_WASM, "glue.js": "export const seven = () => 7;" })).toBe(7);
});

it("compiles enums, namespaces, standard decorators and using", async () => {
  const source = `const enum E { A = 3 } namespace N { export const b = 4; }
    const twice = (f: () => number) => () => 2 * f();
    class C { constructor(public c = 5) {} @twice d() { return 3; } }
    export default () => { using nothing = null; return [E.A, N.b, new C().c, new C().d(), <number>7]; };`;
  expect(await run({ "f.ts": source })).toEqual([3, 4, 5, 6, 7]);
});

it("leaves process.env to the runtime, but for NODE_ENV", async () => {
  const source = "export default () => [process.env.HOME, process.env.NODE_ENV];";
  expect(await call(await build({ "f.ts": source }), null, { HOME: "runtime" })).toEqual(["runtime", "production"]);
  const config = 'export const config = { vars: { NODE_ENV: "test" } };';
  expect(await run({ "f.ts": source + config })).toEqual([null, "test"]);
});

it("refuses a legacy encoding rather than change its letters", async () => {
  const source = Buffer.from('\nexport default () => "café";', "latin1");
  expect(await failure({ "f.ts": source })).toMatch(/^f.ts:2: this is not UTF-8/);
});
