import { build, call, failure, installed, manifestOf, run, type Files } from "../test-support.js";

const returning = (request: string) => `import value from "${request}"; export default () => value;`;
const says = (value: string) => `export default "${value}";`;

describe("export conditions", () => {
  const builds = Object.fromEntries(["browser", "worker", "node", "other"].map((name) => [`${name}.js`, says(name)]));
  const using = (json: object) => ({ "f.ts": returning("pkg"), ...installed("pkg", builds, json) });

  it.each([
    [{ browser: "./browser.js", worker: "./worker.js", default: "./other.js" }, "worker"],
    [{ node: "./node.js", browser: "./browser.js", default: "./other.js" }, "node"],
    [{ browser: "./browser.js", default: "./other.js" }, "other"],
    [{ browser: "./browser.js" }, "browser"],
    [{ node: "./node.js" }, "node"],
    [{ require: "./node.js", import: "./other.js" }, "other"],
  ])("of %j give the %s build", async (exports, expected) => {
    expect(await run(using({ exports }))).toBe(expected);
  });

  it("are listed when none matches", async () => {
    expect(await failure(using({ exports: { deno: "./other.js" } }))).toContain("worker, node, browser, import");
  });

  describe.each([
    { exports: { node: "./node.js", browser: "./web.js" } },
    { main: "node.js", browser: "web.js" },
    { main: "node.js", browser: { "./node.js": "./web.js", fs: false } },
  ])("with %j", (json) => {
    it.each([
      ['require("fs").readFileSync', "node"],
      ['require("fs").readFileSync(__dirname + "/a.afm")', "web"],
      ['const path = __dirname + "/a.wasm"; require("fs").readFileSync(path)', "web"],
      ['const profile = __dirname; globalThis.open = (path) => require("fs").readFileSync(path)', "node"],
      ['require("node-gyp-build")(".")', "web"],
      ['require("./build/a.node")', "web"],
    ])("give, if Node's build has %s, the %s build", async (statement, expected) => {
      const files = { "node.js": `${statement}; module.exports = "node";`, "web.js": 'module.exports = "web";' };
      expect(await run({ "f.ts": returning("pkg"), ...installed("pkg", files, json) })).toBe(expected);
    });
  });
});

describe("tsconfig.json", () => {
  const project = (files: Files) => ({
    "src/f.ts": returning("@/data.json"),
    "lib/data.json": "[1]",
    "package.json": "{}",
    ...files,
  });
  const paths = (target: string) => `{ "compilerOptions": { "paths": { "@/*": ["./missing/*", "${target}/*"] } } }`;

  it.each<[string, Files]>([
    ["comments", { "tsconfig.json": '// a\n{ "compilerOptions": { /* b */ "paths": { "@/*": ["./lib/*",], }, }, }' }],
    ["a BOM", { "tsconfig.json": `\uFEFF${paths("./lib")}` }],
    ["UTF-16", { "tsconfig.json": Buffer.from(`\uFEFF${paths("./lib")}`, "utf16le") }],
    ["baseUrl", { "tsconfig.json": '{ "compilerOptions": { "baseUrl": "lib", "paths": { "@/*": ["*"] } } }' }],
    ["extends of a file", { "tsconfig.json": '{ "extends": "./conf/base" }', "conf/base.json": paths("../lib") }],
    [
      "extends of a package",
      { "tsconfig.json": '{ "extends": ["base"] }', ...installed("base", { "tsconfig.json": paths("../../lib") }) },
    ],
  ])("is read with %s", async (_, files) => {
    expect(await run(project(files))).toEqual([1]);
  });

  it.each(["{}", ""])("may be %j", async (tsconfig) => {
    expect(await run({ "f.ts": "export default () => 1;", "tsconfig.json": tsconfig })).toBe(1);
  });

  it.each([
    ['{ "extends": "gone" }', /^tsconfig.json: .*gone/],
    ['{\n"compilerOptions": { "paths" {} } }', /^tsconfig.json:2: /],
  ])("is named when it is %j", async (tsconfig, message) => {
    expect(await failure(project({ "tsconfig.json": tsconfig }))).toMatch(message);
  });

  it("chooses how decorators, class fields and JSX compile", async () => {
    const source = `const seen: string[] = [];
      const note = (_: object, key: string) => { seen.push(key); };
      const h = (tag: string) => tag;
      class A { @note method() {} field?: number }
      export default () => [seen, Object.keys(new A()), <b />];`;
    const compilerOptions = { experimentalDecorators: true, target: "es2020", jsx: "react", jsxFactory: "h" };
    const tsconfig = JSON.stringify({ compilerOptions });
    expect(await run({ "f.tsx": source, "tsconfig.json": tsconfig })).toEqual([["method"], [], "b"]);
  });

  it("does not bring in the SDK under verbatimModuleSyntax", async () => {
    const tsconfig = '{ "compilerOptions": { "verbatimModuleSyntax": true } }';
    const source = 'import { type Config } from "tfaas"; export default () => 1;';
    expect(await run({ "f.ts": source, "tsconfig.json": tsconfig })).toBe(1);
  });
});

it("resolves .js to .ts, folders, # imports and odd characters", async () => {
  const files = {
    "f.ts": `import a from "./a.js"; import b from "./b"; import c from "#c"; import d from "./d (1)!%/é d";
      export default () => a + b + c + d;`,
    "package.json": '{ "type": "module", "imports": { "#c": "./c.ts" } }',
    "a.ts": says("a"),
    "b/index.ts": says("b"),
    "c.ts": says("c"),
    "d (1)!%/é d.ts": says("d"),
  };
  expect(await run(files)).toBe("abcd");
});

it("compiles a linked workspace from its TypeScript, and follows edits to it", async () => {
  const workspace = (word: string) => ({
    "apps/api/f.ts": returning("@acme/lib"),
    "apps/api/package.json": "{}",
    ...installed(
      "@acme/lib",
      { "src/index.ts": `export default "${word}" as string;` },
      { main: "src/index.ts" },
      "libs",
    ),
    "node_modules/@acme/lib": { linkTo: "libs/@acme/lib" },
  });
  const [before, after] = [await build(workspace("before")), await build(workspace("after"))];
  expect(await call(after)).toBe("after");
  expect(after.hash).not.toBe(before.hash);
  expect(manifestOf(after).dependencies).toMatchObject([{ name: "@acme/lib", version: "1.0.0" }]);
});

it("gives a default import of CommonJS what Node gives, in a package of type module", async () => {
  const compiled = installed("pkg", { "index.js": "exports.__esModule = true; exports.default = 1;" });
  expect(await run({ "f.js": returning("pkg"), ...compiled })).toBe(1);
  expect(await run({ "f.mjs": returning("pkg"), ...compiled })).toMatchObject({ default: 1 });
});
