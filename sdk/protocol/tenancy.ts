import { fromBinary } from "@bufbuild/protobuf";
import { ManifestSchema, type Manifest } from "../../generated/tfaas/manifest_pb.js";
import { TfaasError } from "../errors.js";

/** Each at the index that is its number in a manifest. */
export const TENANCIES = ["shared", "provider", "dedicated"] as const;
export type Tenancy = (typeof TENANCIES)[number];

export function tenancyOf(manifest: Manifest): Tenancy {
  const tenancy = TENANCIES[manifest.tenancy] as Tenancy | undefined;
  if (tenancy) return tenancy;
  throw new TfaasError("BAD_INPUT", `This tfaas does not know the tenancy of "${manifest.name}". Upgrade tfaas.`);
}

/** For a function that a realm has taken. Only an emulated one takes a function whose demand it does not meet. */
export function tenancyWarning(manifestBytes: Uint8Array, realmTenants: string): string | undefined {
  const manifest = fromBinary(ManifestSchema, manifestBytes);
  const tenancy = tenancyOf(manifest);
  if (tenancy === "shared" || realmTenants !== "anyone") return undefined;
  return (
    `"${manifest.name}" has the tenancy "${tenancy}", and this realm is for anyone. Only an emulated host takes it. ` +
    "Any other must be made with `tfaas host init --tenant`."
  );
}
