import { createHash } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { fromBinary, toBinary } from "@bufbuild/protobuf";
import type * as Bundler from "../../bundler/index.js";
import { ManifestSchema } from "../../generated/tfaas/manifest_pb.js";
import { inRepo } from "../../scripts/lib/paths.js";
import type { Bundle } from "../../sdk/index.js";
import { VARIANT } from "./server.js";

export async function bundleFile(file: string, options?: Bundler.BundleOptions): Promise<Bundle> {
  // The built one, as webpack loads the bundler's loaders by their compiled names.
  const { bundle } = (await import(inRepo("dist/bundler/index.mjs"))) as typeof Bundler;
  return bundle(file, options);
}

export function bundleText(folder: string, name: string, text: string, options?: Bundler.BundleOptions) {
  writeFileSync(join(folder, `${name}.js`), text);
  return bundleFile(join(folder, `${name}.js`), options);
}

/** A function with code of its own, without the time that a build takes. */
export function variantOf(built: Bundle, name: string, variant: number): Bundle {
  const code = Buffer.from(Buffer.from(built.code).toString().replaceAll(VARIANT, String(variant)));
  const codeSha256 = createHash("sha256").update(code).digest();
  const manifest = toBinary(ManifestSchema, { ...fromBinary(ManifestSchema, built.manifest), name, codeSha256 });
  return { ...built, manifest, code };
}
