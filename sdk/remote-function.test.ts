import { join } from "node:path";
import { typeErrorsIn } from "../test/support/type-check.js";

const MODULES = {
  "plain.ts": "export const config = {}; export default (input: { n: number }) => ({ at: new Date(input.n) });",
  "lambda.ts": "export const handler = async (event: { body: string }) => ({ statusCode: 200, body: event.body });",
  "action.ts": "export function main(params: { name?: string }) { return { greeting: `hi ${params.name}` }; }",
  "worker.ts": "export default { fetch: (request: Request) => new Response(request.url) };",
  "hono.ts": 'import { Hono } from "hono"; export default new Hono().get("/", (c) => c.text("hi"));',
  "library.ts": "export const helper = () => 1;",
};

// Same is exact: it tells `any` from every other type, at any depth. An unused @ts-expect-error is an error too.
const CALLS = `
import type { Client, Config, Context } from "tfaas";
type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;
declare const client: Client;
const tellsAnyApart: Same<{ deep: any[] }, { deep: string[] }> = false;

declare function score(input: { income: number }, ctx: Context): Promise<{ ok: boolean; at: Date; tags: string[] }>;
const scored = client.function<typeof score>("score")({ income: 1 }, { hash: "any" });
const afterJson: Same<typeof scored, Promise<{ ok: boolean; at: string; tags: string[] }>> = true;
// @ts-expect-error the input has the wrong type
client.function<typeof score>("score")({ income: "1" });
// @ts-expect-error the input is missing
client.function<typeof score>("score")();

const pinged = client.function<() => void>("ping")();
const nothing: Same<typeof pinged, Promise<null>> = true;
const packed = client.function<(input: Uint8Array) => Buffer>("pack")(new Uint8Array());
const bytes: Same<typeof packed, Promise<Uint8Array>> = true;
const untyped = client.function("anything")(1);
const unknown: Same<typeof untyped, Promise<unknown>> = true;

declare function tick(input: number, ctx: Context): AsyncGenerator<{ at: Date }, string>;
const ticks = client.function<typeof tick>("tick")(3);
const collected: Same<typeof ticks, Promise<{ at: string }[]>> = true;
const ticking = client.function<typeof tick>("tick").stream(3);
const streamed: Same<typeof ticking, AsyncGenerator<{ at: string }, void>> = true;
const single = client.function<() => Promise<number>>("one").stream();
const oneValue: Same<typeof single, AsyncGenerator<number, void>> = true;
const answered = client.function<() => Response>("page")();
const opaque: Same<typeof answered, Promise<unknown>> = true;

const sum = client.function<(numbers: AsyncIterable<number>) => Promise<number>>("sum");
sum(new ReadableStream<number>());
sum((async function* () { yield 1; })());
// @ts-expect-error the items have the wrong type
sum((async function* () { yield "1"; })());

declare const init: RequestInit;
client.fetch("app", "/", init);
client.fetch("app", "/", { hash: "any", method: "PUT", body: (async function* () { yield "a"; })() });
declare const ctx: Context;
ctx.waitUntil(fetch("https://api.example", { signal: ctx.signal }));
const reaching = { egress: ["api.example"], caCerts: [] } as const satisfies Config;

// @ts-expect-error there is no such key
const config = { memory: 64 } satisfies Config;

const returning = <T>() => client.function<() => T>("f")();
type Arrives<T> = Awaited<ReturnType<typeof returning<T>>>;
type Json = string | number | boolean | null | Json[] | { [key: string]: Json };
interface Tree { at: Date; children: Tree[] }
const rules: [
  Same<Arrives<Date | undefined>, string | null>,
  Same<Arrives<{ a?: Date; b: number | undefined; c: () => void; d: undefined; readonly e: "x" }>, { e: "x"; a?: string; b?: number }>,
  Same<Arrives<(Date | undefined)[]>, (string | null)[]>,
  Same<Arrives<readonly [Date, 1]>, [string, 1]>,
  Same<Arrives<Record<string, Date>>, { [key: string]: string }>,
  Same<Arrives<{ ok: true; at: URL } | { ok: false }>, { ok: true; at: string } | { ok: false }>,
  Same<Arrives<{ seen: Set<string>; by: Map<string, 1> }>, { seen: Record<string, never>; by: Record<string, never> }>,
  Same<Arrives<{ bytes: Uint8Array }>, { bytes: Record<string, number> }>,
  Same<Arrives<ArrayBuffer>, Uint8Array>,
  Same<Arrives<bigint>, never>,
  Same<Arrives<any>, unknown>,
  Same<Arrives<{ a: any; b: unknown }>, { a: unknown; b: unknown }>,
  Same<Arrives<Tree>["children"][number]["children"][number]["at"], string>,
  Same<Arrives<Generator<Date>>, string[]>,
  Same<Arrives<AsyncGenerator<Buffer>>, Uint8Array[]>,
] = [true, true, true, true, true, true, true, true, true, true, true, true, true, true, true];
const recursive: Json = await client.function<(input: Json) => Json>("echo")({ a: [1, { b: null }] });

const ping = client.function<() => void>("ping");
ping(undefined, { timeoutMs: 1 });
// @ts-expect-error it takes no input
ping(1);
client.function<(input?: { n: number }) => void>("optional")();
client.function<(input: { pair: [number, string]; list: number[] }) => void>("f")({ pair: [1, "a"], list: [1] as const });
// @ts-expect-error a key is misspelt
client.function<typeof score>("score")({ income: 1, dept: 2 });
// @ts-expect-error the output has no such key
(await scored).approved;
// @ts-expect-error the handler would get a string, and not the Date that it declares
client.function<(input: { at: Date }) => void>("f")({ at: new Date() });
// @ts-expect-error only top-level bytes travel as bytes
client.function<(input: { files: Uint8Array[] }) => void>("f")({ files: [new Uint8Array()] });
// @ts-expect-error it takes bytes
client.function<(input: Uint8Array) => void>("f")("text");
// @ts-expect-error a stream checks its input too
client.function<typeof tick>("tick").stream("3");

const plain = client.function<typeof import("./plain.js")>("plain");
const lambda = client.function<typeof import("./lambda.js")>("lambda");
const action = client.function<typeof import("./action.js")>("action");
const worker = client.function<typeof import("./worker.js")>("worker");
const hono = client.function<typeof import("./hono.js").default>("hono");
type Callback = (error?: Error | string | null, result?: { at: Date }) => void;
const calledBack = client.function<(event: { n: number }, context: object, callback: Callback) => void>("old");
const answers = [plain({ n: 1 }), lambda({ body: "" }), action({}), worker({ a: 1 }), hono(), calledBack({ n: 1 })] as const;
const shapes: Same<
  Awaited<ReturnType<typeof Promise.all<typeof answers>>>,
  [{ at: string }, { statusCode: number; body: string }, { greeting: string }, unknown, unknown, { at: string }]
> = true;
// @ts-expect-error the input has the wrong type
plain({ n: "1" });
// @ts-expect-error the event has the wrong type
lambda({ body: 1 });
// @ts-expect-error the parameters have the wrong type
action({ name: 1 });
// @ts-expect-error it exports no handler
client.function<typeof import("./library.js")>("library");
`;

it("infers a function's input and output from its handler, of any shape, and refuses wrong calls", () => {
  const sources = Object.entries({ ...MODULES, "calls.ts": CALLS });
  expect(typeErrorsIn(Object.fromEntries(sources.map(([name, text]) => [join(__dirname, "typed", name), text])))).toBe("");
});
