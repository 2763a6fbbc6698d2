import { readFileSync } from "node:fs";
import { join } from "node:path";
import { externalCases } from "../support/cases.js";
import { useHost } from "../support/host.js";

const { folder, suite } = externalCases("url");
const PARTS = [
  "href",
  "origin",
  "protocol",
  "username",
  "password",
  "host",
  "hostname",
  "port",
  "pathname",
  "search",
  "hash",
];
const read = (file: string) => JSON.parse(readFileSync(join(folder, file), "utf8"));

const PARSER = `export default (cases) => cases.map(({ input, base, part, value }) => {
  try {
    const url = new URL(input, base ?? undefined);
    if (part) try { url[part] = value; } catch (error) { if (part !== "href") throw error; }
    const parts = Object.fromEntries(${JSON.stringify(PARTS)}.map((part) => [part, url[part]]));
    return { input, base, ...parts, searchParams: String(url.searchParams) };
  } catch (error) {
    return { input, base, failure: error instanceof TypeError };
  }
});`;

suite("the URL vectors of web-platform-tests", () => {
  const host = useHost({ "parser.js": PARSER });

  it("parses each URL as expected, or refuses it", async () => {
    const cases = read("urltestdata.json").filter((entry: unknown) => typeof entry !== "string");
    const fields = ["input", "base", "failure", "searchParams", ...PARTS];
    const expected = cases.map((entry: object) =>
      Object.fromEntries(Object.entries(entry).filter(([key]) => fields.includes(key))),
    );
    expect(cases.length).toBeGreaterThan(800);
    expect(await host.client.call("parser", cases)).toMatchObject(expected);
  });

  it("sets each part as expected", async () => {
    const { comment: _, ...byPart } = read("setters_tests.json");
    const cases = Object.entries<Record<string, unknown>[]>(byPart).flatMap(([part, entries]) =>
      entries.map(({ href, new_value, expected }) => ({ input: href, part, value: new_value, expected })),
    );
    expect(cases.length).toBeGreaterThan(200);
    expect(await host.client.call("parser", cases)).toMatchObject(cases.map(({ expected }) => expected));
  });
});
