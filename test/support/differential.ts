import { join } from "node:path";
import { buildSync } from "esbuild";
import { installToolchain } from "../../scripts/toolchain/conda.js";
import type { TestHost } from "./host.js";

export interface Probe {
  /** The path of a module whose exports are all cases, `(random: Random) => result`. They may be async. */
  file?: string;
  /** Or the text of such a module. */
  source?: string;
  /** How often each case runs, each time with another seed. */
  rounds?: number;
}

// Set DIFFERENTIAL_SEED to try other input.
const SEED = Number(process.env["DIFFERENTIAL_SEED"] ?? 1) * 1_000_003;
let probes = 0;

/**
 * Declares one test for each case of a probe: that it gives the same results in an isolate as in Node, or throws
 * errors of the same names. That Node is the toolchain's, whichever one runs the tests.
 *
 * @example
 * const host = useHost();
 * describe("URL", () => itMatchesNode(host, { file: join(__dirname, "probes/url.ts") }));
 */
export function itMatchesNode(host: TestHost, { file, source = "", rounds = 50 }: Probe): void {
  const name = `probe-${++probes}`;
  const probe = link(file ? `export * from ${JSON.stringify(file)};` : source);
  let expected: Record<string, unknown[]>;

  beforeAll(async () => {
    const cases = host.sandbox.write(`${name}-cases.mjs`, probe.code);
    const { code } = link(`
      import * as cases from ${JSON.stringify(cases)};
      import { runCase } from "./probe.js";
      export default (name) => runCase(cases[name], ${SEED}, ${rounds});`);
    await host.deploy({ [`${name}.mjs`]: code });
    expected = await runInNode(host, name, probe.exports);
  });

  it.each(probe.exports)("matches Node in %s", async (caseName) => {
    const wanted = expected[caseName] ?? [];
    // A case that only ever throws is most likely broken, and would match.
    expect(wanted).not.toEqual(wanted.map(() => ({ threw: expect.anything() })));
    const actual = (await host.client.call(name, caseName)) as unknown[];
    wanted.forEach((result, round) => expect({ round, result: actual[round] }).toEqual({ round, result }));
  });
}

async function runInNode({ sandbox }: TestHost, name: string, cases: string[]): Promise<Record<string, unknown[]>> {
  const main = `
    import run from "./${name}.mjs";
    const results = {};
    for (const name of ${JSON.stringify(cases)}) results[name] = await run(name);
    process.stdout.write("\\n" + JSON.stringify(results), () => process.exit());`;
  const node = join(await installToolchain("build"), "bin", "node");
  const { status, stdout, stderr } = await sandbox.run(node, [sandbox.write(`${name}-main.mjs`, main)], {
    env: { TZ: "UTC", LC_ALL: "en_US.UTF-8" },
  });
  if (status !== 0) throw new Error(`The probe failed in Node:\n${stderr}`);
  return JSON.parse(stdout.slice(stdout.lastIndexOf("\n")));
}

/** Makes one module that imports nothing but Node's own. */
function link(contents: string): { code: string; exports: string[] } {
  const { outputFiles, metafile } = buildSync({
    stdin: { contents, loader: "ts", resolveDir: __dirname },
    bundle: true,
    write: false,
    metafile: true,
    platform: "node",
    format: "esm",
  });
  return { code: outputFiles[0]?.text ?? "", exports: Object.values(metafile.outputs)[0]?.exports ?? [] };
}
