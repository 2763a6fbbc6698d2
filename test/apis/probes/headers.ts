import { attempt, type Random } from "../../support/probe.js";

const NAMES = [
  "a",
  "A",
  "b",
  "Set-Cookie",
  "set-cookie",
  "Cookie",
  "content-type",
  "x-é",
  "",
  "a b",
  "__proto__",
  "~!",
];
const VALUE_PIECES = [..."ab,; \t=é", "ab", "cd", "ef", "\n", "\0", "Ā"];

const pair = (random: Random): [string, string] => [random.pick(NAMES), random.string(4, VALUE_PIECES)];

export function editing(random: Random) {
  const headers = new Headers();
  const steps = random.array(25, () => {
    const [name, value] = pair(random);
    const method = random.pick(["append", "append", "set", "delete", "get", "has"] as const);
    return [attempt(() => headers[method](name, value)), [...headers], headers.getSetCookie()];
  });
  return [steps, [...headers.keys()], [...headers.values()], new Headers(headers).getSetCookie()];
}

export function construction(random: Random) {
  const pairs = random.array(3, () => pair(random)).filter(([name]) => name !== "__proto__");
  const inits = [
    pairs,
    new Map(pairs),
    Object.fromEntries(pairs),
    [["a"]],
    [["a", "b", "c"]],
    ["ab"],
    null,
    1,
    { a: 1 },
  ];
  return inits.map((init) => attempt(() => [...new Headers(init as never)]));
}

export function editingWhileIterating(random: Random) {
  const headers = new Headers([..."bdfh"].map((name) => [name, name]));
  const seen: string[] = [];
  headers.forEach((_value, name) => {
    if (seen.push(name) < 10) headers[random.pick(["set", "delete"] as const)](random.pick("abcdefghi"), "x");
  });
  return seen;
}
