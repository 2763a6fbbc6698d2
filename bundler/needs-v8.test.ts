import { build, installed } from "./test-support.js";

const packages = {
  ...installed("zipper", { "index.js": `export { gzipSync as zip } from "zlib";` }),
  ...installed("careful", { "index.js": `module.exports = () => globalThis.crypto ?? require("crypto");` }),
};

it.each([
  [`import { zip } from "zipper"; export default (input) => zip(input);`, ["node:zlib"]],
  [`import "node:os"; export default { fetch() {} };`, ["a fetch handler", "node:os"]],
  ["class App {} export default new App();", ["a fetch handler"]],
  [`export const config = { crons: ["0 * * * *"] }; class Job {} export default new Job();`, []],
  [`import careful from "careful"; export default () => careful();`, []],
  [`export default (isNeeded) => isNeeded && import("node:zlib");`, []],
  ["export default new Proxy(() => 1, {});", []],
])("says what only V8 has, where that is sure: %s", async (source, needs) => {
  expect((await build({ "f.js": source, ...packages })).needsV8For).toEqual(needs);
});
