import { join } from "node:path";
import ts from "typescript";

// Jest strips types without checking them, so this asks the compiler.
const SOURCE = `
import type { Client, Config, Context } from "./index.js";
type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;
declare const client: Client;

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
`;

it("infers a function's input and output from its handler, and refuses wrong calls", () => {
  const path = join(__dirname, "typed-calls.ts");
  const options = { strict: true, module: ts.ModuleKind.Node16, target: ts.ScriptTarget.ES2022, types: ["node"] };
  const host = ts.createCompilerHost(options);
  host.readFile = (file) => (file === path ? SOURCE : ts.sys.readFile(file));
  const program = ts.createProgram([path], options, host);
  const file = program.getSourceFile(path);
  const problems = [...program.getSyntacticDiagnostics(file), ...program.getSemanticDiagnostics(file)];
  expect(ts.formatDiagnostics(problems, host)).toBe("");
});
