import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { readData } from "./data.js";

const folder = mkdtempSync(join(tmpdir(), "tfaas-data-"));
afterAll(() => rmSync(folder, { recursive: true }));

function readFileOf(contents: string | Buffer): Promise<unknown> {
  writeFileSync(join(folder, "input.json"), contents);
  return readData(`@${join(folder, "input.json")}`);
}

describe.each(["", "\uFEFF"])("with the mark %j", (mark) => {
  const text = `${mark}{"name":\r\n"Zoë 🔒"}\r\n`;

  it.each([
    ["UTF-8", Buffer.from(text)],
    ["UTF-16LE", Buffer.from(text, "utf16le")],
    ["UTF-16BE", Buffer.from(text, "utf16le").swap16()],
  ])("reads %s", async (_, bytes) => expect(await readFileOf(bytes)).toEqual({ name: "Zoë 🔒" }));
});

it.each([
  ["Latin-1, rather than change its letters", Buffer.from('"Zoë"', "latin1"), "Save it as UTF-8"],
  ["an empty file", "\n", "is empty"],
  ["a trailing comma, by its line", '{\n"a": 1,\n}', "is not JSON (line 3)"],
])("refuses %s", (_, contents, message) => expect(readFileOf(contents)).rejects.toThrow(message));

it("names a file that is missing", () => expect(readData("@absent.json")).rejects.toThrow("absent.json: there is no"));

it("stops reading a source with no end", () =>
  expect(readData("@/dev/zero")).rejects.toMatchObject({ code: "TOO_LARGE" }));
