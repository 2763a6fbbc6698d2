// The files of a new project, but for its package.json.

export const HANDLER = `import type { Config, Context } from "tfaas";

// Its limits, secrets and the hosts that it may fetch go here. See node_modules/tfaas/docs/functions.md.
export const config = { memoryMb: 128 } satisfies Config;

export default async function (input: { name?: string } | undefined, ctx: Context) {
  console.log("called by", ctx.caller.kind);
  return { greeting: \`Hello, \${input?.name ?? "world"}!\` };
}
`;

export const HANDLER_TEST = `import { startEmulator, type Emulator } from "tfaas/testing";
import type handler from "./handler.js";

// The real enclave, emulated. For secrets and a mocked fetch, see node_modules/tfaas/docs/testing.md.
let emulator: Emulator;

beforeAll(async () => {
  emulator = await startEmulator();
});

afterAll(() => emulator?.stop());

test("greets its caller by name", async () => {
  const run = await emulator.deploy<typeof handler>("./handler.ts");
  expect(await run({ name: "Ada" })).toStrictEqual({ greeting: "Hello, Ada!" });
});
`;

export const JEST_CONFIG = `/** @type {import("jest").Config} */
export default {
  transform: { "\\\\.ts$": "@swc/jest" },
  // In TypeScript, "./x.js" may mean "./x.ts".
  moduleNameMapper: { "^(\\\\.{1,2}/.*)\\\\.js$": ["$1.js", "$1.ts"] },
  testTimeout: 30_000,
};
`;

export const TSCONFIG = `{
  "compilerOptions": {
    "target": "es2023",
    "lib": ["es2023"],
    "module": "preserve",
    "moduleResolution": "bundler",
    "types": ["node", "jest"],
    "strict": true,
    "isolatedModules": true,
    "skipLibCheck": true,
    "noEmit": true
  }
}
`;

export const GITIGNORE = `node_modules/
.env
`;
