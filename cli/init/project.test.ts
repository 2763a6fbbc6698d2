import { mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { packageRoot } from "../../shared/package-root.js";
import { Sandbox } from "../../test/support/sandbox.js";
import { makeProject } from "./project.js";

let sandbox: Sandbox;
beforeEach(() => void (sandbox = new Sandbox()));
afterEach(() => sandbox.dispose());

const read = (name) => readFileSync(join(sandbox.dir, name), "utf8");
const contents = () => Object.fromEntries(readdirSync(sandbox.dir).map((name) => [name, read(name)]));

it("makes a folder whose project depends on this copy of tfaas, and not on the registry's", async () => {
  const { status, value } = await sandbox.json(["init", "my app"]);
  expect([status, ...value.next.slice(0, 3)]).toEqual([0, "cd 'my app'", "npm install", "npm test"]);
  const { name, dependencies } = JSON.parse(read("my app/package.json"));
  expect([name, resolve(value.directory, dependencies.tfaas.replace("file:", ""))]).toEqual(["my-app", packageRoot]);
});

it.each([
  ["dist/\n.env.local\n", expect.stringContaining("add .env")],
  ["dist/\r\n.env*\r\n", undefined],
])("keeps the .gitignore %j, and says so if secrets could be committed", (text, detail) => {
  sandbox.write(".gitignore", text);
  expect(makeProject(sandbox.dir).files.at(-1)).toEqual({ name: ".gitignore", action: "kept", detail });
  expect(read(".gitignore")).toBe(text);
});

it("changes nothing the second time", () => {
  makeProject(sandbox.dir);
  const before = contents();
  expect(makeProject(sandbox.dir).files.map(({ action }) => action)).toEqual(Array(6).fill("kept"));
  expect(contents()).toEqual(before);
});

it.each([{}, { test: 'echo "Error: no test specified" && exit 1' }])(
  "only adds to the package.json that npm made, with scripts %j",
  (scripts) => {
    const made = {
      license: "ISC",
      scripts: { ...scripts, dev: "mine" },
      dependencies: { tfaas: "file:t.tgz", jest: "29" },
    };
    sandbox.write("package.json", `\uFEFF${JSON.stringify(made, null, "\t").replaceAll("\n", "\r\n")}`);
    makeProject(sandbox.dir);
    const json = JSON.parse(read("package.json"));
    expect(json).toMatchObject({ ...made, scripts: { test: "jest", dev: "mine" } });
    expect(json.devDependencies).not.toHaveProperty("jest");
    expect(json.devDependencies).toHaveProperty("typescript");
    expect(read("package.json")).toMatch(/^\{\r\n\t"license"/);
  },
);

it("leaves a project's own files as they are, and says what to install", () => {
  for (const name of ["handler.ts", "jest.config.js", "tsconfig.json", ".gitignore"]) sandbox.write(name, "mine");
  sandbox.write("package.json", '{ "scripts": { "test": "vitest" } }');
  const before = contents();
  expect(makeProject(sandbox.dir).install).toMatch(/^npm install --save-dev "tfaas@file:.*"jest@\d/);
  expect(contents()).toEqual(before);
});

it("writes through no link", () => {
  mkdirSync(join(sandbox.root, "elsewhere"));
  symlinkSync(join(sandbox.root, "elsewhere/file"), join(sandbox.dir, "tsconfig.json"));
  makeProject(sandbox.dir);
  expect(readdirSync(join(sandbox.root, "elsewhere"))).toEqual([]);
});

it.each(["{ broken", "[]", '{ "scripts": 1 }'])("writes nothing beside the package.json %s", (text) => {
  sandbox.write("package.json", text);
  expect(() => makeProject(sandbox.dir)).toThrow("package.json");
  expect(contents()).toEqual({ "package.json": text });
});
