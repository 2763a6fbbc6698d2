import { build, failure, installed, run } from "../test-support.js";

const impl = "export default (n) => n + 1; export const handler = (n) => n + 1;";

it.each([
  ["a default export", "f.ts", "export default async function (n: number) { return n + 1; }"],
  ["a name exported as default", "f.mjs", "const f = (n) => n + 1; export { f as default };"],
  ["a wrapped function", "f.js", "const wrap = (f) => f; export default wrap((n) => n + 1);"],
  ["a Lambda handler", "f.mts", "export const handler = async (n: number) => n + 1;"],
  ["a destructured handler", "f.js", "export const { handler } = { handler: (n) => n + 1 };"],
  ["one function under two names", "f.js", "export const handler = (n) => n + 1; export default handler;"],
  ["an exported main", "f.ts", "export function main(n: number) { return n + 1; }"],
  ["a bare main", "f.js", "function main(n) { return n + 1; } // no newline"],
  ["a bare main in a module", "f.ts", 'import f from "./impl.js"; function main(n: number) { return f(n); }'],
  ["a bare main after an await", "f.js", "const one = await 1; function main(n) { return n + one; }"],
  ["module.exports", "f.cjs", "module.exports = (n) => n + 1;"],
  ["exports.default", "f.js", "exports.default = (n) => n + 1;"],
  ["an object of exports", "f.js", "function handler(n) { return n + 1; } module.exports = { handler };"],
  ["compiled exports", "f.js", "exports.handler = void 0; const handler = (n) => n + 1; exports.handler = handler;"],
  ["TypeScript's export =", "f.ts", 'import impl = require("./impl.js"); export = (n: number) => impl.handler(n);'],
  ["CommonJS with a type import", "f.ts", 'import type { A } from "tfaas"; module.exports = (n: A) => n + 1;'],
  ["a re-export", "f.js", 'export { default } from "./impl.js";'],
  ["export *", "f.js", 'export * from "./impl.js";'],
  ["top-level await", "f.ts", "const one = await Promise.resolve(1); export default (n: number) => n + one;"],
  ["a shebang", "f.js", "#!/usr/bin/env node\nexport default (n) => n + 1;"],
  ["a script guard", "f.js", "if (require.main === module) throw new Error(); exports.main = (n) => n + 1;"],
])("finds the handler in %s", async (_, name, source) => {
  expect(await run({ [name]: source, "impl.js": impl }, 1)).toBe(2);
});

it.each([
  "export default { async fetch() {} };",
  "export default { fetch() {}, scheduled() {} };",
  "const base = { fetch() {} }; export default { ...base };",
  "class App {} const app = new App(); export default app;",
  "class App {} module.exports = new App();",
  "module.exports = { fetch() {} };",
  "exports.fetch = () => {};",
  "exports.default = { fetch() {} };",
  "export default async function* () {}",
  "exports.handler = function* () {};",
])("accepts %s", async (source) => {
  expect((await build({ "f.js": source })).warnings).toEqual([]);
});

it.each(["module", "commonjs"])("takes either module system in a package of type %s", async (type) => {
  const json = { "package.json": JSON.stringify({ type }) };
  expect(await run({ "f.js": "module.exports = () => 1;", ...json })).toBe(1);
  expect(await run({ "f.js": "export default () => 2;", ...json })).toBe(2);
});

it("keeps the handler when a dependency assigns module.exports", async () => {
  const umd = 'if (typeof module !== "undefined") module.exports = () => "theirs"; export {};';
  const files = {
    "f.js": 'import "cjs"; import "umd"; export default () => "ours";',
    ...installed("cjs", { "index.js": 'module.exports = () => "theirs";' }),
    ...installed("umd", { "index.js": umd }, { type: "module" }),
  };
  expect(await run(files)).toBe("ours");
});

it.each([
  ["export const hanlder = () => 1;", /^f.ts:1: no handler is exported.* found "hanlder"/],
  ["", /^f.ts:1: no handler is exported.* found nothing/],
  ["module.exports = { run() {} };", /no handler is exported.* found "run"/],
  ["\nexport default 42;", /^f.ts:2: the export "default" is not a function/],
  ['import "./other.js";\nmodule.exports = () => 1;', /^f.ts:2: CommonJS exports do not work/],
  ["exports.main = () => import.meta.url;", /CommonJS exports do not work/],
  ["export default class A {}", /"default" is not a function/],
  ["export default { fecth() {} };", /"default" is not a function, nor an object with "fetch"/],
  ["export const handler = { fetch() {} };", /"handler" is not a function/],
  ["export function fetch() {}", /no handler is exported.* found "fetch"/],
  ["export default { scheduled() {} };", /"scheduled" would never be called, as config has no crons/],
  ["module.exports = { scheduled() {} };", /"scheduled" would never be called, as config has no crons/],
  ["export default { fetch() {} };\nexport const main = () => 2;", /^f.ts:2: "main" would never be called/],
  ["export default () => 1;\nexport const handler = () => 2;", /^f.ts:2: "handler" would never be called/],
])("fails the build of %j", async (source, message) => {
  expect(await failure({ "f.ts": source, "other.ts": "export function* stream() {}" })).toMatch(message);
});
