import assert from "node:assert";
import util from "node:util";
import type { Random } from "../../support/probe.js";
import { Random as Seeded } from "../../support/random.js";
import { coded } from "./coded.js";

class Point {
  x = 1;
}

/** `twist` now and then makes another choice than `random` did, which gives a value that is nearly the same. */
function value(random: Random, twist?: Random, depth = 2): unknown {
  const pick = <T>(items: T[]) => {
    const usual = random.pick(items);
    return twist?.bool(0.1) ? twist.pick(items) : usual;
  };
  const inner = () => value(random, twist, depth - 1);
  const leaves = [
    () => pick([0, -0, 1, "1", "", NaN, null, undefined, true, 1n]),
    () => pick([new Date(0), new Date(1), /a/g, /a/, new Number(1), new String("1"), new Point(), { x: 1 }]),
    () =>
      pick([
        new Uint8Array([1]),
        new Int8Array([1]),
        Buffer.of(1),
        new Float64Array([0]),
        new Float64Array([-0]),
        new ArrayBuffer(1),
      ]),
  ];
  const branches = [
    () => random.array(3, inner),
    () => ({ a: inner(), [pick(["b", "c", Symbol.for("d")])]: inner() }),
    () => new Set(random.array(2, inner)),
    () => new Map(random.array(2, () => [inner(), inner()] as const)),
  ];
  return random.pick(depth > 0 ? [...leaves, ...branches, ...branches] : leaves)();
}

export function comparesDeeply(random: Random) {
  const seed = random.int(0, 1e9);
  const [a, b] = [value(new Seeded(seed)), value(new Seeded(seed), random)];
  const methods = ["equal", "strictEqual", "deepEqual", "notDeepEqual", "deepStrictEqual"] as const;
  return [a, b, util.isDeepStrictEqual(a, b), methods.map((method) => coded(() => assert[method](a, b)))];
}

export function comparesErrorsAndCycles() {
  const cycle = (leaf: number) => {
    const node: Record<string, unknown> = { leaf };
    return Object.assign(node, { self: node });
  };
  const values = () => [
    cycle(1),
    cycle(2),
    new Error("a"),
    new Error("b"),
    new TypeError("a"),
    new Error("a", { cause: 1 }),
    new URL("a:b"),
    new URL("a:c"),
  ];
  return values().map((a) => values().map((b) => util.isDeepStrictEqual(a, b)));
}

export function inspects(random: Random) {
  const subject = value(random);
  const template = random.string(3, ["%s", "%d", "%i", "%O", "%%", " a"]);
  return [
    util.inspect(subject, { depth: random.int(0, 3), colors: random.bool() }),
    coded(() => util.format(template, random.pick([1.5, "2", { a: 1 }]), "x", 3n)),
  ];
}

export function tellsTypes(random: Random) {
  const others = [
    async () => 1,
    function* () {},
    new Map().keys(),
    Promise.resolve(),
    new WeakSet(),
    new Error(),
    Object.create(Date.prototype),
    Object(1n),
    new DataView(new ArrayBuffer(1)),
  ];
  const subject = random.bool() ? value(random) : random.pick(others);
  return Object.keys(util.types)
    .filter((name) => util.types[name](subject))
    .sort();
}

export async function expectsErrors(random: Random) {
  const error = Object.assign(new TypeError("bad thing"), { code: 7 });
  const action = random.pick([
    () => 1,
    () => {
      throw error;
    },
  ]);
  const expected = random.pick([
    undefined,
    TypeError,
    RangeError,
    /bad/,
    /good/,
    { code: 7, message: /thing/ },
    { code: 8 },
    () => true,
    () => false,
  ]);
  return [
    coded(() => assert.throws(action, expected)),
    coded(() => assert.doesNotThrow(action, random.pick([undefined, TypeError, RangeError]))),
    await coded(() => assert.rejects(async () => action(), expected)),
    coded(() => assert(random.bool(), random.pick(["mine", error]))),
    coded(() => assert.strict.equal(1, random.pick([1, "1"]))),
    coded(() => assert.match("abc", random.pick([/b/, /d/]))),
    coded(() => assert.ifError(random.pick([null, 0, error]))),
  ];
}

export async function adaptsFunctions(random: Random) {
  const failure = random.pick([null, new RangeError("no")]);
  const double = (n: number, callback: (error: unknown, n: number) => void) => callback(failure, n * 2);
  function Child() {}
  util.inherits(Child, Point);
  return [
    [
      util.promisify(double).name,
      await coded(() => util.promisify(double)(2)),
      await util.promisify(setTimeout)(1, "late"),
    ],
    await new Promise((resolve) =>
      util.callbackify(async () => (failure ? Promise.reject(null) : 1))((error, n) => resolve([error?.code, n])),
    ),
    [
      new Child() instanceof Point,
      util.styleText(["bold", "red"], "a", { validateStream: false }),
      util.debuglog("a").enabled,
    ],
  ];
}
