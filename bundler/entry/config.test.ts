import { Tenancy } from "../../generated/tfaas/manifest_pb.js";
import { build, failure, manifestOf } from "../test-support.js";

const HANDLER = "export default () => 1;";
const withConfig = (config: string) => ({ "f.ts": `${HANDLER}\ntype A = 1;\nexport const config = ${config};` });

it("records the defaults", async () => {
  expect(manifestOf(await build({ "f.ts": HANDLER }))).toMatchObject({
    formatVersion: 1,
    name: "f",
    isPublic: false,
    memoryMb: 128,
    cpuMs: 10_000,
    timeoutMs: 30_000,
    vars: [],
    freshContext: false,
    tenancy: Tenancy.SHARED,
  });
});

it("reads every key, and sorts vars", async () => {
  const config = `{ name: \`score\`, "public": true, memoryMb: 0x40, cpuMs: 1e3, timeoutMs: 900_000,
    vars: { b: "é", B: "", __proto__: "x" } as const } as const satisfies object`;
  expect(manifestOf(await build(withConfig(config)))).toMatchObject({
    name: "score",
    isPublic: true,
    memoryMb: 64,
    cpuMs: 1000,
    timeoutMs: 900_000,
    vars: [
      { name: "B", value: "" },
      { name: "__proto__", value: "x" },
      { name: "b", value: "é" },
    ],
  });
});

it("sorts secrets, and lists each once", async () => {
  const built = await build(withConfig('{ secrets: ["b", "__proto__", "B", "b"] }'));
  expect(manifestOf(built).secrets).toEqual(["B", "__proto__", "b"]);
});

it.each([
  ["shared", Tenancy.SHARED],
  ["provider", Tenancy.PROVIDER],
  ["dedicated", Tenancy.DEDICATED],
])("reads freshContext, and the tenancy %s", async (name, tenancy) => {
  const built = await build(withConfig(`{ freshContext: true, tenancy: "${name}" }`));
  expect(manifestOf(built)).toMatchObject({ freshContext: true, tenancy });
});

it.each([
  `const config = { cpuMs: 5 }; export { config }; ${HANDLER}`,
  `export { config } from "./settings.js"; ${HANDLER}`,
  `export * from "./settings.js"; ${HANDLER}`,
  `throw new Error("never run"); export const config = { cpuMs: 5 }; ${HANDLER}`,
  "exports.config = { cpuMs: 5 }; exports.handler = () => 1;",
  "module.exports = () => 1; module.exports.config = { cpuMs: 5 };",
  "const config = { cpuMs: 5 }; module.exports = { config, main() {} };",
  "module.exports = Object.assign(() => 1, { config: { cpuMs: 5 } });",
  "function f() {} f.config = { cpuMs: 5 }; module.exports = f;",
  'module.exports = { ...require("./settings.js"), main() {} };',
])("reads the config of %s", async (source) => {
  const built = await build({ "f.js": source, "settings.ts": "export const config = { cpuMs: 5 };" });
  expect(manifestOf(built).cpuMs).toBe(5);
});

it.each([
  ["{\n  cpuMs: 60 * 1000 }", /^f.ts:4: config.cpuMs must be a literal/],
  ["{ vars: { A: process.env.A } }", /^f.ts:3: config.vars.A must be a literal/],
  ["{ ...other }", /config must be a literal/],
  ["make()", /config must be a literal/],
  ["{};\nconfig.public = true", /^f.ts:4: config must be a literal/],
  ["[]", /config must be an object/],
  ["{ memoryMb: 7 }", /memoryMb must be a whole number from 8 to 4096/],
  ["{ cpuMs: -1 }", /from 1 to 900000/],
  ["{ timeoutMs: 1.5 }", /whole number/],
  ['{ public: "false" }', /must be true or false/],
  ["{ freshContext: 1 }", /freshContext must be true or false/],
  ['{ tenancy: "private" }', /tenancy must be "shared", "provider" or "dedicated"/],
  ['{ name: "My Name" }', /not a valid name/],
  ["{ vars: { PORT: 80 } }", /vars.PORT must be a string/],
  ['{ vars: { "A=B": "" } }', /cannot be a variable's name/],
  ["{ cpuMs: 1, cpuMs: 2 }", /"cpuMs" twice/],
  ["{\n\n  memory: 64 }", /^f.ts:5: config has no key "memory"\n {2}Did you mean "memoryMb"/],
  ["{ toString: 1 }", /no key "toString"/],
  ["{ record: true, freshContext: false }", /config.record needs a fresh context/],
  ['{ kvScope: "code" }', /kvScope must be "name" or "hash"/],
  ['{ kv: ["A/B"] }', /cannot be a name in env/],
  ['{ kv: ["A"], vars: { A: "" } }', /A is in config.kv, and also a var or a secret/],
  ['{ secrets: "KEY" }', /secrets must be an array of strings/],
  ['{ secrets: ["KEY=hunter2"] }', /^(?!.*hunter2).*is not a secret's name/s],
  ['{ secrets: ["NODE_ENV"] }', /NODE_ENV cannot be a secret/],
  ['{ secrets: ["A"], vars: { A: "" } }', /^f.ts:3: A is in both config.vars and config.secrets/],
  [`{ secrets: ${JSON.stringify(Array.from({ length: 129 }, (_, i) => `S${i}`))} }`, /the limit is 128/],
  [`{ vars: { A: "${"x".repeat(300_000)}" } }`, /the limit is 256 KiB/],
])("refuses bad config %#", async (config, message) => {
  expect(await failure(withConfig(config))).toMatch(message);
});

it("refuses a config that is set conditionally", async () => {
  const source = "exports.main = () => 1;\nif (Date.now()) exports.config = { public: true };";
  expect(await failure({ "f.js": source })).toMatch(/^f.js:2: config must be a literal/);
});

it("lets options take the place of config", async () => {
  const built = await build(withConfig('{ name: "a" }'), { name: "b", public: true });
  expect(manifestOf(built)).toMatchObject({ name: "b", isPublic: true });
});

describe("the name", () => {
  it.each([
    ["Crédit_Score.v2.ts", "credit-score-v2"],
    ["src/index.ts", "billing"],
    [`${"a".repeat(62)}-b.ts`, "a".repeat(62)],
  ])("of %s is %s", async (file, name) => {
    expect((await build({ [file]: HANDLER, "package.json": '{ "name": "@acme/billing" }' })).name).toBe(name);
  });

  it("is never taken from the folder", async () => {
    expect(await failure({ "index.ts": HANDLER, "package.json": "{}" })).toMatch(/Pass --name/);
  });

  it("is checked when given as an option", async () => {
    await expect(build({ "f.ts": HANDLER }, { name: "My_Name" })).rejects.toMatchObject({
      code: "BAD_INPUT",
      message: expect.stringContaining('such as "my-name"'),
    });
  });
});
