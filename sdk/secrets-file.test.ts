import { parseSecretsFile } from "./secrets-file.js";

const parse = (text: string) => parseSecretsFile(Buffer.from(text), ".env");

const DOTENV = String.raw`# A comment, with a quote: it's here.
A="x#1"
B=p$q
C=YQ==
D=it's
E=c:${"\\"}
F=x#1

export G = 'single \n $HOME' # why
  H=two words # why
I=
J= # none
K="-----BEGIN KEY-----
abc=

# not a comment
-----END KEY-----"
L="one\ntwo \"2\" \\n"
M="c:\dir${"\\"}"
N=#fff
O=${"`both ' and \"`"}
P=" é😀 "
export=1
__proto__=own
A='x#1'`;

const VALUES = [
  ["A", "x#1"],
  ["B", "p$q"],
  ["C", "YQ=="],
  ["D", "it's"],
  ["E", "c:\\"],
  ["F", "x#1"],
  ["G", "single \\n $HOME"],
  ["H", "two words"],
  ["I", ""],
  ["J", ""],
  ["K", "-----BEGIN KEY-----\nabc=\n\n# not a comment\n-----END KEY-----"],
  ["L", 'one\ntwo "2" \\n'],
  ["M", "c:\\dir\\"],
  ["N", "#fff"],
  ["O", "both ' and \""],
  ["P", " é😀 "],
  ["export", "1"],
  ["__proto__", "own"],
];

describe.each([
  ["dotenv", DOTENV],
  ["JSON", JSON.stringify(Object.fromEntries(VALUES), null, 2)],
])("%s", (_, text) => {
  const windows = `${text}\n`.replaceAll("\n", "\r\n");
  it.each([
    ["UTF-8", Buffer.from(text)],
    ["CR", Buffer.from(text.replaceAll("\n", "\r"))],
    ["a BOM and CRLF", Buffer.from(`\uFEFF${windows}`)],
    ["UTF-16LE", Buffer.from(`\uFEFF${windows}`, "utf16le")],
    ["UTF-16BE with no BOM", Buffer.from(windows, "utf16le").swap16()],
  ])("keeps each value exact, when saved with %s", (_, bytes) => {
    expect(Object.entries(parseSecretsFile(bytes, "stdin"))).toEqual(VALUES);
  });
});

it("keeps a JSON number as it is written, and takes comments and a last comma", () => {
  const values = parse('// ids\n{ "ID": 12345678901234567890, "RATE": 1.50, "ON": true, }');
  expect(values).toEqual({ ID: "12345678901234567890", RATE: "1.50", ON: "true" });
});

it.each([`${"x".repeat(64)}\nURL=`, `${"f".repeat(64)}\nurl=`, `"${"x".repeat(64)}"\nurl=`])(
  "takes an empty value after a long one for what it is: %j",
  (text) => expect(Object.values(parse(`A=${text}`)).map(({ length }) => length)).toEqual([64, 0]),
);

it.each([
  'a.b=1\nB=1\nB=2\nC= #fff\nD="c:\\new"\nE="one\nA=inside\n"\nF="{"a":1}"\nA=mine',
  '{ "a.b": 1, "B": { "A": "inside" }, "C": null, "A": "mine" }',
])("passes over the names that are not wanted, and their faults, in %j", (text) => {
  expect(parseSecretsFile(Buffer.from(text), ".env", (name) => name === "A")).toEqual({ A: "mine" });
});

it("finds nothing in a file of comments", () => {
  expect([parse(""), parse("# none\n\n")]).toEqual([{}, {}]);
});

it.each([
  ["A=1\nhunter2", /line 2: this is not NAME=value/],
  ["A='x\ny'\nB: hunter2", /line 3: this is not NAME=value/],
  ["A=1\nhunter2/x=", /line 2: this is not a secret's name/],
  ['A=1\nB="hunter2\nC=3', /line 2: the quote is not closed/],
  ['A="hunter2\nB="x"', /line 1: the quote is not closed, or text follows/],
  ["A='hunter2'x", /line 1: the quote is not closed, or text follows/],
  ["A=“hunter2”", /line 1: the value starts with a curly quote/],
  ["A = #hunter2", /line 1: this could be a value or a comment/],
  ['A="\\\\hunter2\\share"', /line 1: it is unclear which backslashes/],
  ['A="c:\\new-hunter2"', /line 1: it is unclear which backslashes/],
  [`A=${"x".repeat(76)}\nhunter2=\n`, /line 1: the value seems to go on/],
  [`A=${"x".repeat(64)}\nhunter==`, /line 1: the value seems to go on/],
  ["A=hunter2\n\nA=hunter22", /line 3: A has another value on line 1/],
  ['{\n"A": hunter2\n}', /line 2: this is not valid JSON/],
  ['{ "A": "hunter2",\n"A": "x" }', /line 2: A has another value on line 1/],
  ['{ "A": "x",\n"B": { "c": "hunter2" } }', /line 2: the value is not a string/],
  ['{ "A": null }', /line 1: the value is not a string/],
  ['["hunter2"]', /line 1: this is not a JSON object/],
])("names the line at fault in %j, and none of its value", (text, message) => {
  expect(() => parse(text)).toThrow(
    expect.objectContaining({ code: "BAD_INPUT", message: expect.stringMatching(message) }),
  );
  expect(() => parse(text)).not.toThrow("hunter");
});

it("refuses another encoding, and endless nesting", () => {
  expect(() => parseSecretsFile(Buffer.from("A=caf\xe9", "latin1"), ".env")).toThrow(/\.env is not text in UTF-8/);
  expect(() => parse("[".repeat(100_000))).toThrow(/nested too deeply/);
});
