import { isIP } from "node:net";
import path from "node:path";
import querystring from "node:querystring";
import url from "node:url";
import type { Random } from "../../support/probe.js";
import { coded } from "./coded.js";

const POSIX = ["/", "/", "/", "a", "bc", ".", "..", ".js", "\\", " "];

function describePath(flavour: typeof path, root: string, first: string, second: string) {
  const parts = flavour.parse(first);
  return {
    first,
    second,
    parts,
    names: [flavour.dirname(first), flavour.basename(first), flavour.extname(first), flavour.format(parts)],
    forms: [
      flavour.normalize(first),
      flavour.isAbsolute(first),
      flavour.join(first, second.replace(/^\w:/, "")),
      flavour.resolve(root, first, second),
    ],
    relative: flavour.relative(flavour.resolve(root, first), flavour.resolve(root, second)),
  };
}

export function posixPaths(random: Random) {
  const name = random.pick(["a.js", ".js", "d/a.js/", "d/.js", "a.ts"]);
  // Node's parse gives "/.." an extension, which its extname does not.
  const first = random.string(7, POSIX).replace(/^\/\.\.\/*$/, "/");
  return [describePath(path, "/r", first, random.string(5, POSIX)), path.basename(name, ".js")];
}

export function windowsPaths(random: Random) {
  const make = () =>
    random.pick(["", "", "C:\\", "c:/", "\\\\host\\share\\"]) + random.pick(["a", "B"]) + random.string(6, POSIX);
  return describePath(path.win32, "C:\\r", make(), make());
}

export function queries(random: Random) {
  const text = random.string(14, ["a", "b", "=", "&", "+", "%20", "%C3%A9", "%E9", "%", ";", "__proto__", "[]"]);
  const values = [random.string(5).toWellFormed(), [1, "x y"], [], null, true, NaN, 5n, {}];
  return [
    text,
    Object.entries(querystring.parse(text)),
    Object.entries(querystring.parse(text, ";", "+", { maxKeys: 2 })).length,
    coded(() =>
      querystring.stringify({ [random.string(3).toWellFormed()]: random.pick(values), b: random.pick(values) }),
    ),
  ];
}

export function legacyUrls(random: Random) {
  const tail = () => random.string(6, ["/", "a", "..", "?", "q=1", "&", "#", " ", "%41", "é", "x[y]=2"]);
  const start = random.pick(["http://", "HTTPS://u:p%40@"]) + random.pick(["a.example", "Bücher.example:81", "[::1]"]);
  const text = random.bool(0.8) ? `${start}/${tail()}` : `/a${tail()}`;
  return [
    { ...url.parse(text, random.bool()) },
    url.resolve(`${start}/b/c?d`, tail().replace(/^\/+/, "/")),
    url.format({
      protocol: "https",
      hostname: "a.example",
      pathname: "p",
      query: { a: [1, 2], b: random.string(4, "a é&") },
    }),
  ];
}

export function modernUrls(random: Random) {
  const parsed = new URL("https://u:p@bücher.example:8/a?b#c");
  const file = url.pathToFileURL(`/${random.string(8, "ab/ %#?é~[\\")}`);
  return [
    url.format(parsed, { auth: random.bool(), fragment: random.bool(), search: random.bool(), unicode: random.bool() }),
    { ...url.urlToHttpOptions(parsed) },
    [file.href, url.fileURLToPath(file), coded(() => url.fileURLToPath(parsed))],
    [url.domainToASCII("Bücher.example"), url.domainToUnicode("xn--bcher-kva.example"), url.domainToASCII("a b")],
  ];
}

export function addresses(random: Random) {
  const four = Array.from({ length: random.int(3, 4) }, () => random.pick(["0", "1", "255", "256", "01"])).join(".");
  const six = random.array(8, () => random.pick(["", "1", "fFfF", "0", "12345"])).join(":");
  return [four, six, `::${four}`, `${six}%eth0`].map((text) => [text, isIP(text)]);
}
