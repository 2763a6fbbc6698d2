import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { build, type Metafile, type Plugin } from "esbuild";
import { listFiles, writeIfChanged } from "../lib/files.js";
import { inRepo } from "../lib/paths.js";
import { progress } from "../lib/processes.js";
import { unlessCurrent } from "../lib/stamps.js";

// @hpke/common falls back on Node's module where there is no WebCrypto. Left in, that would trip users' bundlers.
const withoutNodeCrypto: Plugin = {
  name: "without-node-crypto",
  setup(bundler) {
    bundler.onResolve({ filter: /^crypto$/ }, ({ path }) => ({ path, namespace: "absent" }));
    bundler.onLoad({ filter: /./, namespace: "absent" }, () => ({ contents: "export const webcrypto = undefined;" }));
  },
};

/** Writes dist/browser/: the SDK as one ES module that imports nothing, for bundlers and script tags alike. */
export async function bundleForBrowsers(): Promise<void> {
  const sources = ["sdk", "shared", "generated"].flatMap((folder) => listFiles(inRepo(folder)));
  const inputs = [...sources, inRepo("package-lock.json"), __filename];
  const outputs = () => listFiles(inRepo("dist/browser"));
  await unlessCurrent({ name: "browser", inputs, outputs }, async () => {
    progress("bundling the SDK for browsers");
    const { outputFiles, metafile } = await build({
      absWorkingDir: inRepo(),
      entryPoints: ["sdk/browser.ts"],
      outfile: "dist/browser/tfaas.mjs",
      bundle: true,
      format: "esm",
      target: "es2022",
      minify: true,
      legalComments: "none",
      banner: { js: "/*! tfaas. The licences of the packages within are in licenses.txt, beside this file. */" },
      // Its ES modules are half the size of what require() would find.
      alias: { "@hpke/core": "./node_modules/@hpke/core/esm/mod.js" },
      plugins: [withoutNodeCrypto],
      metafile: true,
      write: false,
    });
    for (const { path, text } of outputFiles) writeIfChanged(path, text);
    writeIfChanged(inRepo("dist/browser/licenses.txt"), licensesOf(metafile));
  });
}

function licensesOf({ inputs }: Metafile): string {
  const folders = Object.keys(inputs).flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []);
  const notices = [...new Set(folders)].sort().map((folder) => {
    const read = (file: string) => readFileSync(join(inRepo(folder), file), "utf8");
    const { name, version, license } = JSON.parse(read("package.json")) as Record<string, string>;
    const files = readdirSync(inRepo(folder)).filter((file) => /^licen[cs]e/i.test(file));
    return [`${name} ${version}: ${license}`, ...files.map(read)].join("\n\n");
  });
  return `${notices.join("\n\n----\n\n")}\n`;
}
