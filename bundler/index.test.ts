import { createHash } from "node:crypto";
import { relative } from "node:path";
import { bundle } from "./index.js";
import { build, call, installed, manifestOf, write, type Files } from "./test-support.js";

const sha256 = (bytes: Uint8Array) => createHash("sha256").update(bytes).digest("hex");

const SOURCE = {
  "app/src/f.ts": `import a from "a";\nimport b from "b";\nimport note from "./note.txt";
    export default (name: string) => [a, b, note, \`two\nlines\`, import.meta.url, __dirname, __filename,
      name && [require(name), require(\`./words/\${name}.json\`)]];\n`,
  "app/src/note.txt": "one\ntwo\n",
  "app/src/words/en.json": '"yes"\n',
  "app/package.json": "{}\n",
};
const user = (name: string, at: string) =>
  installed(name, { "index.js": 'module.exports = require("leaf");\n' }, {}, at);
const leaf = (at: string, value = "module.id", version = "1.0.0") =>
  installed("leaf", { "index.js": `module.exports = ${value};\n` }, { version }, at);
const users = { ...SOURCE, ...user("a", "app/node_modules"), ...user("b", "app/node_modules") };
const FLAT = { ...users, ...leaf("app/node_modules") };
const [UNDER_A, UNDER_B] = ["app/node_modules/a/node_modules", "app/node_modules/b/node_modules"];

const resaved = (save: (text: string) => string | Uint8Array): Files =>
  Object.fromEntries(
    Object.entries(FLAT).map(([name, text]) => [name, name.endsWith("package.json") ? text : save(String(text))]),
  );

it("hashes the manifest, which holds the digests of the code and the map", async () => {
  const built = await build(FLAT);
  const manifest = manifestOf(built);
  expect(built.hash).toBe(`sha256:${sha256(built.manifest)}`);
  expect(Buffer.from(manifest.codeSha256).toString("hex")).toBe(sha256(built.code));
  expect(Buffer.from(manifest.sourceMapSha256).toString("hex")).toBe(sha256(built.sourceMap));
  expect(manifest.dependencies.map(({ name }) => name)).toEqual(["a", "b", "leaf"]);
  expect(await call(built)).toEqual(expect.arrayContaining(["one\ntwo\n", "two\nlines", "file:///index.js", "/"]));
});

describe("the hash", () => {
  let expected: string;
  beforeAll(async () => {
    expected = (await build(FLAT)).hash;
  });

  it.each<[string, Files]>([
    [
      "hoisted packages",
      { ...SOURCE, ...user("a", "node_modules"), ...user("b", "node_modules"), ...leaf("node_modules") },
    ],
    ["duplicated packages", { ...users, ...leaf(UNDER_A), ...leaf(UNDER_B) }],
    [
      "packages linked from a store",
      {
        ...SOURCE,
        ...user("a", "store/a@1/node_modules"),
        ...user("b", "store/b@1/node_modules"),
        ...leaf("store/leaf@1/node_modules"),
        "app/node_modules/a": { linkTo: "store/a@1/node_modules/a" },
        "app/node_modules/b": { linkTo: "store/b@1/node_modules/b" },
        "store/node_modules/leaf": { linkTo: "store/leaf@1/node_modules/leaf" },
      },
    ],
    ["CRLF", resaved((text) => text.replaceAll("\n", "\r\n"))],
    ["a BOM", resaved((text) => `\uFEFF${text}`)],
    ["UTF-16", resaved((text) => Buffer.from(`\uFEFF${text}`, "utf16le"))],
    [
      "other tools' configuration",
      {
        ...FLAT,
        "app/.swcrc": '{ "jsc": { "target": "es5" }, "minify": true }',
        "app/.browserslistrc": "ie 11",
        "app/webpack.config.js": "throw new Error();",
      },
    ],
  ])("is the same with %s", async (_, files) => {
    expect((await build(files)).hash).toBe(expected);
  });

  it.each(["a b/é#1!/deep", "node_modules/project"])("is the same in the folder %s", async (folder) => {
    expect((await bundle(relative(process.cwd(), write(FLAT, folder)))).hash).toBe(expected);
  });

  it("changes with the source, a dependency, its version, and each option", async () => {
    const changed = [
      await build({ ...FLAT, "app/src/note.txt": "other" }),
      await build({ ...users, ...leaf("app/node_modules", "2") }),
      await build({ ...users, ...leaf("app/node_modules", "module.id", "1.0.1") }),
      await build(FLAT, { name: "other" }),
      await build(FLAT, { public: true }),
    ];
    expect(new Set([expected, ...changed.map(({ hash }) => hash)]).size).toBe(6);
  });
});

it("keeps two versions of a package apart, whichever is hoisted", async () => {
  const first = await build({ ...users, ...leaf("app/node_modules", "1"), ...leaf(UNDER_B, "2", "2.0.0") });
  const second = await build({ ...users, ...leaf(UNDER_A, "1"), ...leaf("app/node_modules", "2", "2.0.0") });
  expect(((await call(first)) as unknown[]).slice(0, 2)).toEqual([1, 2]);
  expect(second.hash).toBe(first.hash);
  expect(new TextDecoder().decode(first.sourceMap)).toContain("node_modules/leaf@2.0.0/index.js");
});

it.each<[string, Files]>([
  ["one is patched", { ...leaf(UNDER_A, "1"), ...leaf(UNDER_B, "2") }],
  [
    "their dependencies differ",
    {
      ...leaf(UNDER_A, 'require("peer")'),
      ...leaf(UNDER_B, 'require("peer")'),
      ...installed("peer", { "index.js": "module.exports = 1;" }, {}, UNDER_A),
      ...installed("peer", { "index.js": "module.exports = 2;" }, { version: "2.0.0" }, UNDER_B),
    },
  ],
])("keeps copies of one version apart when %s", async (_, copies) => {
  const output = (await call(await build({ ...users, ...copies }))) as unknown[];
  expect(output.slice(0, 2)).toEqual([1, 2]);
});
