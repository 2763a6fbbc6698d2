import { build, failure, manifestOf } from "../test-support.js";

const source = (crons: string[], handler = "export default { scheduled() {} };") => ({
  "f.ts": `export const config = { crons: ${JSON.stringify(crons)} };\n${handler}`,
});
const valuesOf = (bits: number | bigint) => [...Array(64).keys()].filter((n) => (BigInt(bits) >> BigInt(n)) & 1n);

it("expands each field, and keeps the text and the order", async () => {
  const cases: [string, object][] = [
    ["*/15 9-17/4 * * *", { minutes: [0, 15, 30, 45], hours: [9, 13, 17], weekdays: [0, 1, 2, 3, 4, 5, 6] }],
    ["59,50/4 0 */10 JAN,oct-dec *", { minutes: [50, 54, 58, 59], days: [1, 11, 21, 31], months: [1, 10, 11, 12] }],
    ["0 0 * * fri-sun", { weekdays: [0, 5, 6], takesEitherDay: false }],
    ["0 0 * * */2", { weekdays: [0, 2, 4, 6] }],
    ["0  0 13 * fri", { days: [13], weekdays: [5], takesEitherDay: true }],
    ["0 0 15,L * *", { days: [15], daysBeforeLast: [0], takesEitherDay: false }],
    ["0 0 * * friL", { days: [], daysBeforeLast: [0, 1, 2, 3, 4, 5, 6], weekdays: [5], takesEitherDay: false }],
    ["0 0 * * mon#5", { days: [29, 30, 31], weekdays: [1], takesEitherDay: false }],
    ["0 0 29 2 0", { days: [29], months: [2], weekdays: [0] }],
  ];
  const built = await build(source(cases.map(([text]) => text)));
  const expanded = manifestOf(built).crons.map(({ text, takesEitherDay, $typeName: _, ...sets }) => {
    const fields = Object.entries(sets).map(([name, bits]) => [name, valuesOf(bits as number)]);
    return [text, { takesEitherDay, ...Object.fromEntries(fields) }];
  });
  expect(expanded).toMatchObject(cases);
  expect(built.warnings).toEqual([]);
});

it("warns that Workers numbers its weekdays otherwise", async () => {
  const built = await build(source(["0 0 * * 5-7"]));
  expect(valuesOf(manifestOf(built).crons[0]!.weekdays)).toEqual([0, 5, 6]);
  expect(built.warnings).toEqual([expect.stringMatching(/1 is Monday here.*Sunday on Cloudflare/)]);
});

it.each([
  ["* * * *", /^f.ts:1: "\* \* \* \*" in config.crons needs five fields, and has 4\n {2}Write minute, hour/],
  ["0 * * * * *", /five fields, and has 6/],
  ["@daily", /five fields/],
  ["60 * * * *", /"60" as its minute, which must be 0 to 59/],
  ["0 24 * * *", /"24" as its hour/],
  ["0 0 0 * *", /"0" as its day, which must be 1 to 31/],
  ["0 0 * june *", /"june" as its month, which must be 1 to 12, or jan to dec/],
  ["0 0 * * 8", /"8" as its weekday/],
  ["*/0 * * * *", /a step of 0/],
  ["*/90 * * * *", /a step of 90; its minute takes 1 to 59/],
  ["0 22-2 * * *", /"22-2", which runs backwards/],
  ["1,,2 * * * *", /"" as its minute/],
  ["0 0 ? * mon", /"\?" as its day/],
  ["0 0 30 2 *", /never due/],
  ["0 0 15W * *", /"W", the nearest weekday/],
  ["0 0 1 * mon#1", /its day must be "\*"/],
  ["0 0 * * *\n", /"\*\\u000a" as its weekday/],
  [`${"1,".repeat(64)}1 * * * *`, /longer than 128/],
])("fails the build of %j", async (cron, message) => {
  expect(await failure(source([cron]))).toMatch(message);
});

it("takes at most 16", async () => {
  const crons = Array.from({ length: 17 }, (_, minute) => `${minute} * * * *`);
  expect(await failure(source(crons))).toMatch(/17 entries; the limit is 16/);
});

it.each(["export default () => 1;", "export default { fetch() {} };", "export const handler = () => 1;"])(
  "fails the build of crons beside %s",
  async (handler) => {
    expect(await failure(source(["* * * * *"], handler))).toMatch(/config.crons has no "scheduled" handler/);
  },
);

it.each([
  "export function scheduled() {}",
  "class App {} export default Object.assign(new App(), { scheduled() {} });",
  "const jobs = { scheduled() {} }; export default { ...jobs };",
])("accepts crons beside %s", async (handler) => {
  expect(manifestOf(await build(source(["* * * * *"], handler))).crons).toHaveLength(1);
});
