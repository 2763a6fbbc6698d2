import { originalPositionFor, TraceMap } from "@jridgewell/trace-mapping";
import { build, call, failure, installed, manifestOf, run } from "../test-support.js";

const text = (bytes: Uint8Array) => new TextDecoder().decode(bytes);

it("maps each frame of a stack to its function, file and line", async () => {
  const built = await build({
    "src/f.ts":
      'import { each } from "pkg";\nimport { check } from "./a.js";\nexport function main() {\n  each(check);\n}',
    "src/a.ts": 'interface A { a: "é😀" }\nexport const check = (): A => {\n  throw new Error("é😀");\n};',
    "package.json": "{}",
    ...installed("pkg", { "index.js": '// é\nconst wide = "😀";\nexports.each = function each(f) {\n  f(wide);\n};' }),
  });
  const map = new TraceMap(text(built.sourceMap));
  const stack = await call(built).catch((error: Error) => error.stack);
  const frames = [...String(stack).matchAll(/at (?:\w+\.)?(\w+) \(tfaas:bundle:(\d+):(\d+)\)/g)].map(
    ([, name, line, column]) => {
      const original = originalPositionFor(map, { line: Number(line), column: Number(column) - 1 });
      return `${name} ${original.source}:${original.line}`;
    },
  );
  expect(frames).toEqual(["check src/a.ts:3", "each node_modules/pkg/index.js:4", "main src/f.ts:4"]);
  expect([...map.sources].sort()).toEqual(["node_modules/pkg/index.js", "src/a.ts", "src/f.ts"]);
  expect(map.sourcesContent).toBeUndefined();
});

it("keeps names, even those that two files share", async () => {
  const shared = "export class Failure extends Error {} export function go() {} export const arrow = () => {};";
  const source = `import * as a from "./a.js"; import * as b from "./b.js"; import c from "./c.js";
    const Local = class Inner {};
    export default () => [a.Failure, b.Failure, a.go, b.go, a.arrow, b.arrow, c, Local].map((f) => f.name);`;
  const names = await run({ "f.js": source, "a.js": shared, "b.js": shared, "c.js": "export default () => {};" });
  expect(names).toEqual(["Failure", "Failure", "go", "go", "arrow", "arrow", "default", "Inner"]);
});

it.each(["class Map {}", "function Map() {}", "const Map = () => {};", "let Map; Map = class {};"])(
  "keeps the name in %s, which hides a global",
  async (declaration) => {
    const source = 'import { Map as Own } from "./a.js"; export default () => [Own.name, Map.name];';
    expect(await run({ "f.js": source, "a.js": `${declaration} export { Map };` })).toEqual(["Map", "Map"]);
  },
);

it("calls an anonymous handler default in a stack", async () => {
  const built = await build({ "f.js": "export default function () { throw new Error(); }" });
  await expect(call(built)).rejects.toHaveProperty("stack", expect.stringContaining("at default (tfaas:bundle:"));
});

it("keeps the names of variables in messages", async () => {
  const built = await build({ "f.js": "export default (applicant) => applicant.rate();" });
  await expect(call(built, {})).rejects.toThrow("applicant.rate is not a function");
});

it("keeps text exact", async () => {
  const source =
    'export default () => [String.raw`é\\n😀`, /^[é😀]$/u.test("😀"), "\\ud800".charCodeAt(0), /é/.source];';
  expect(await run({ "f.js": source })).toEqual(["é\\n😀", true, 0xd800, "é"]);
});

it("leaves out unused code and packages, and keeps side effects", async () => {
  const built = await build({
    "f.ts": 'import { used } from "pkg"; import "./setup.js"; export default () => used() + globalThis.ready;',
    "setup.js": "globalThis.ready = 1;",
    ...installed(
      "pkg",
      {
        "index.js": 'export * from "extra"; export const used = () => 1; export function other() { return "UNUSED"; }',
      },
      { sideEffects: false },
    ),
    ...installed("extra", { "index.js": 'export const extra = String("UNUSED");' }, { sideEffects: false }),
  });
  expect(await call(built)).toBe(2);
  expect(text(built.code)).not.toContain("UNUSED");
  expect(manifestOf(built).dependencies).toMatchObject([{ name: "pkg" }]);
});

it("runs a dynamic import only when it is reached", async () => {
  const source = `export default async () => [globalThis.ran ?? false,
    (await import(/* webpackMode: "lazy", webpackChunkName: "late" */ "./late.js")).default, globalThis.ran];`;
  const late = "globalThis.ran = true; export default await 1;";
  expect(await run({ "f.js": source, "late.js": late })).toEqual([false, 1, true]);
});

it("bundles the files that match a pattern in a named folder", async () => {
  const built = await build({
    "f.js": "export default async (name) => (await import(`./words/${name}.js`)).default;",
    "words/en.js": 'export default "yes";',
    "words/de.js": 'export { default } from "../ja.js";',
    "ja.js": 'export default "ja";',
    "words/en.test.js": 'import "gone";',
  });
  expect([await call(built, "en"), await call(built, "de"), built.warnings]).toEqual(["yes", "ja", []]);
});

it.each(["require(name)", "await import(name)", 'require("./" + name)', "require(`pkg/${name}`)"])(
  "warns of %s, which throws an error that names the module",
  async (expression) => {
    const source = `type A = 1;\nexport default async (name: string) => {\n  try { ${expression}; } catch (error) { return error.message; } };`;
    const built = await build({ "f.ts": source, "private.json": '"PRIVATE"' });
    expect(built.warnings).toEqual([expect.stringMatching(/^f.ts:3: the name of this import is computed/)]);
    expect(await call(built, "private.json")).toMatch(/Cannot find module '.*private.json'/);
    expect(text(built.code)).not.toContain("PRIVATE");
  },
);

it.each(["require(name)", "(await import(name))", "(await import(/* webpackIgnore: true */ name)).default"])(
  "finds a module of Node by %s",
  async (expression) => {
    expect(await run({ "f.js": `export default async (name) => ${expression}.sep;` }, "node:path")).toBe("/");
  },
);

it("lets a script unset its module variable", async () => {
  const wrapper = "module.exports = function () { module = undefined; return typeof module; };";
  expect(await run({ "f.js": 'module.exports = () => require("./a.js")();', "a.js": wrapper })).toBe("undefined");
});

it("bundles what a require from createRequire names", async () => {
  const source = `import { createRequire } from "node:module";
    const require = createRequire(import.meta.url ?? "/");
    const shadowed = (require) => require("./gone.json");
    export default (name) => [require("./a.json"), require("pkg"), require(name).sep, shadowed(String)];`;
  const files = { "f.mjs": source, "a.json": "1", ...installed("pkg", { "index.js": "module.exports = 2;" }) };
  expect(await run(files, "path")).toEqual([1, 2, "/", "./gone.json"]);
});

it.each<[object, boolean]>([
  [{}, true],
  [{ optionalDependencies: { driver: "1" } }, true],
  [{ peerDependencies: { driver: "1" }, peerDependenciesMeta: { driver: { optional: true } } }, true],
  [{ peerDependencies: { driver: "1" } }, false],
  [{ dependencies: { driver: "1" } }, false],
])("does without a package's missing import, given %j: %s", async (json, builds) => {
  const files = {
    "f.js": 'import "pkg"; export default () => 1;',
    ...installed("pkg", { "index.js": 'globalThis.connect = () => require("driver");' }, json),
  };
  const message = builds ? (await build(files)).warnings.join() : await failure(files);
  expect(message).toContain('imports "driver", which cannot be found');
});

it.each(['require("gone")', 'await import("node:gone")', 'require("./a.node")'])(
  "lets %s fail inside a try",
  async (expression) => {
    const source = `export default async () => { try { ${expression}; } catch (error) { return error.code; } };`;
    const built = await build({ "f.js": source, "a.node": "" });
    expect(await call(built)).toBe("MODULE_NOT_FOUND");
    expect(built.warnings).toEqual([expect.stringMatching(/^f.js:1: .*inside a try/s)]);
  },
);
