import { fromBinary } from "@bufbuild/protobuf";
import { ManifestSchema } from "../generated/tfaas/manifest_pb.js";
import { TfaasError } from "./errors.js";
import type { Bundle } from "./functions.js";

/** For what only the build knows. The enclave itself judges the config. */
export function checkFitsLeanEngine({ manifest, needsV8For = [] }: Bundle): void {
  if (needsV8For.length === 0) return;
  throw new TfaasError(
    "BAD_INPUT",
    `${fromBinary(ManifestSchema, manifest).name} uses ${needsV8For.join(" and ")}, which the lean engine does not ` +
      `have. Do without it, or use a host with the v8 engine. See docs/compatibility.md.`,
  );
}
