import { gzipSync } from "node:zlib";
import { build } from "esbuild";
import { packageRoot } from "../shared/package-root.js";
import { forgeCollateral } from "./support/forged-collateral.js";
import { forgeQuote, makeChain } from "./support/forged-quote.js";
import { Sandbox } from "./support/sandbox.js";

const sandbox = new Sandbox();
afterAll(() => sandbox.dispose());

beforeAll(async () => {
  const chain = await makeChain();
  const [quote, collateral] = [await forgeQuote(chain), await forgeCollateral(chain)];
  sandbox.write("quote.bin", quote);
  sandbox.write("quote.hex", `0x${quote.toString("hex").toUpperCase()}\r\n`);
  sandbox.write("quote.b64", quote.toString("base64").replace(/.{76}/g, "$&\n"));
  sandbox.write("empty", "");
  sandbox.write("good.json", JSON.stringify(collateral));
  sandbox.write("utf16.json", Buffer.from(`\uFEFF${JSON.stringify(collateral, null, 2)}`, "utf16le"));
  sandbox.write("partial.json", JSON.stringify({ ...collateral, pck_crl: undefined }));
  sandbox.write("parsed.json", JSON.stringify({ ...collateral, tcb_info: JSON.parse(collateral.tcb_info) }));
});

// Both files have been read in full by the time that the root is refused.
it.each([
  ["quote.bin --collateral good.json", 1, "ATTESTATION_FAILED", "not under Intel's root"],
  ["quote.hex --collateral utf16.json", 1, "ATTESTATION_FAILED", "not under Intel's root"],
  ["quote.b64 --collateral good.json", 1, "ATTESTATION_FAILED", "not under Intel's root"],
  ["missing --collateral good.json", 1, "BAD_INPUT", "Cannot read missing: there is no such file"],
  ["empty --collateral good.json", 1, "BAD_INPUT", "empty is empty"],
  ["quote.bin --collateral quote.hex", 1, "BAD_INPUT", "quote.hex is not JSON"],
  ["quote.bin --collateral partial.json", 1, "BAD_INPUT", 'has no "pck_crl"'],
  ["quote.bin --collateral parsed.json", 1, "BAD_INPUT", "the exact JSON text that Intel signed"],
  ["quote.bin", 2, "BAD_INPUT", "--collateral"],
  ["quote.bin --collateral good.json --at 2026-02-30T00:00:00Z", 2, "BAD_INPUT", "not a time in ISO 8601"],
  ["quote.bin --collateral good.json --accept-tcb OutOfDate,Revoked", 2, "BAD_INPUT", "never accepted"],
])("tfaas verify quote %s exits %i", async (args, status, code, message) => {
  expect(await sandbox.json(["verify", "quote", ...args.split(" ")])).toMatchObject({
    status,
    value: { error: { code, message: expect.stringContaining(message) } },
  });
});

it("has a verifier that bundles for a browser, with no module of Node's, in half of the SDK's 100 kB", async () => {
  const contents = ["verify-quote", "evidence"].map((name) => `export * from "./sdk/attestation/${name}.ts";`).join("");
  const stdin = { contents, resolveDir: packageRoot };
  const { outputFiles } = await build({ stdin, bundle: true, minify: true, format: "esm", write: false });
  expect(gzipSync(outputFiles[0].contents).length).toBeLessThan(50_000);
});
