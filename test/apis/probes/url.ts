import { attempt, type Random } from "../../support/probe.js";

const STARTS = [
  "https://",
  "http://a.example",
  "file:///",
  "ws://u:p@h:80",
  "data:",
  "x://",
  "blob:https://b/",
  "/",
  "",
];
const PIECES = [
  ..."/\\?#@:.&=+ %~'aZ09é字\t\ud800",
  "..",
  "%2e",
  "%ff",
  "%C3%A9",
  "[::1]",
  "0x7f.1",
  "xn--",
  "😀",
  "443",
];
const PARTS = ["href", "protocol", "username", "password", "host", "hostname", "port", "pathname", "search", "hash"];
const PATTERN_PIECES = [
  ..."/*?+.{}ab:\\é#",
  "/:id",
  "/:rest*",
  "(\\d+)",
  "(a|b)",
  "{/x}?",
  "/a",
  "/b",
  "/1",
  "(",
  ":name",
];

const text = (random: Random) => random.pick(STARTS) + random.string(8, PIECES);
const partsOf = (url: URL) => [url.origin, ...PARTS.map((part) => url[part]), [...url.searchParams]];

export function parsing(random: Random) {
  const [input, base] = [text(random), random.bool() ? text(random) : undefined];
  return [
    input,
    base,
    URL.canParse(input, base),
    URL.parse(input, base)?.href,
    attempt(() => partsOf(new URL(input, base))),
  ];
}

export function setters(random: Random) {
  const url = new URL(random.pick(["https://u:p@a.example:8/p?q=1#h", "x:opaque", "file:///c", "x://h/p"]));
  const parameters = url.searchParams;
  return random.array(8, () => {
    if (random.bool(0.3)) parameters.append(random.string(2, PIECES), random.string(2, PIECES));
    return [attempt(() => (url[random.pick(PARTS)] = random.string(3, PIECES))), partsOf(url), JSON.stringify(url)];
  });
}

export function searchParams(random: Random) {
  const parameters = new URLSearchParams(random.string(20, [..."ab&&==+? ", "%20", "%ff", "%C3%A9", "%"]));
  return random.array(12, () => {
    const method = random.pick(["append", "set", "delete", "get", "getAll", "has", "sort"]);
    const args = [random.string(1, "ab\ud800"), random.string(3)].slice(0, random.int(0, 2));
    return [attempt(() => parameters[method](...args)), parameters.size, `${parameters}`, [...parameters.keys()]];
  });
}

export function patterns(random: Random) {
  const pathname = random.string(4, PATTERN_PIECES);
  const protocol = random.pick(["https", "http{s}?", "(x|y)", "x", "*"]);
  const input = random.bool() ? { protocol, pathname } : `${protocol}://{:sub.}?example.com${pathname}`;
  const pattern = new URLPattern(input, { ignoreCase: random.bool() });
  const matches = random.array(8, () => {
    const url = `${random.pick(["https", "x"])}://${random.pick(["", "w."])}example.com${random.string(3, ["/a", "/B", "/1"])}`;
    return [
      url,
      pattern.test(url),
      pattern.exec(url),
      pattern.test({ protocol: "x", pathname: random.string(2, "/a1") }),
    ];
  });
  return [
    input,
    pattern.protocol,
    pattern.hostname,
    pattern.pathname,
    pattern.search,
    pattern.hasRegExpGroups,
    matches,
  ];
}
