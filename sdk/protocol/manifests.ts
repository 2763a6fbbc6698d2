import { create, fromBinary, toBinary } from "@bufbuild/protobuf";
import {
  BundleSchema,
  BundlesSchema,
  KvScope,
  ManifestSchema,
  type EgressRule,
  type SignedManifest,
} from "../../generated/tfaas/manifest_pb.js";
import { TfaasError } from "../errors.js";
import type { Bundle, FunctionDescription } from "../functions.js";
import { formatHash, parseFunctionId, type FunctionId } from "./names.js";
import { toHex } from "./bytes.js";
import { sha256, transcript, verifySignature } from "./crypto.js";
import { jwtConfigOf } from "./jwt-issuer.js";
import { isKeyOf } from "./key-chain.js";
import { checkSize, MAX_DEPLOY_BYTES, MAX_PAYLOAD_BYTES } from "./limits.js";
import type { ProviderKey } from "./provider-key.js";
import { tenancyOf } from "./tenancy.js";

export interface SignedBundles {
  functions: { id: FunctionId; hash: string }[];
  /** A Deploy request's payload. */
  payload: Uint8Array;
}

/** The secrets that a function's config names. */
export const secretNamesOf = (manifest: Uint8Array): string[] => fromBinary(ManifestSchema, manifest).secrets;

export async function signBundles(bundles: readonly Bundle[], key: ProviderKey, realm: string): Promise<SignedBundles> {
  const functions: SignedBundles["functions"] = [];
  const signed = create(BundlesSchema);
  for (const { manifest, code, sourceMap } of bundles) {
    const id = parseFunctionId(fromBinary(ManifestSchema, manifest).name, key.provider);
    checkSize(`The code of "${id.name}"`, code.length, MAX_PAYLOAD_BYTES, "Import less.");
    checkSize(`The source map of "${id.name}"`, sourceMap.length, MAX_PAYLOAD_BYTES, "Import less.");
    const hash = await sha256(manifest);
    const signature = await key.sign(transcript("tfaas/1 function", realm, id.text, hash));
    const signedManifest = { manifest, signature, publicKey: key.publicKey };
    signed.bundles.push(create(BundleSchema, { signedManifest, code, sourceMap }));
    functions.push({ id, hash: formatHash(hash) });
  }
  const payload = toBinary(BundlesSchema, signed);
  checkSize("This deploy", payload.length, MAX_DEPLOY_BYTES, "Deploy fewer functions at once.");
  return { functions, payload };
}

/** Reads a manifest, once it is certain that the provider of `id` signed it for this realm. */
export async function openManifest(
  signed: SignedManifest | undefined,
  id: FunctionId,
  realm: string,
): Promise<FunctionDescription> {
  const hash = await sha256(signed?.manifest ?? new Uint8Array());
  const isGenuine =
    signed !== undefined &&
    (await isKeyOf(id.provider, signed, realm)) &&
    (await verifySignature(signed.publicKey, signed.signature, transcript("tfaas/1 function", realm, id.text, hash)));
  if (!isGenuine) {
    throw new TfaasError("INTEGRITY", `The manifest of ${id.text} is not signed by its provider. Do not call it.`);
  }
  const manifest = fromBinary(ManifestSchema, signed.manifest);
  return {
    name: id.name,
    id: id.text,
    hash: formatHash(hash),
    manifest: {
      tfaasVersion: manifest.tfaasVersion,
      codeSha256: toHex(manifest.codeSha256),
      public: manifest.isPublic,
      ...(manifest.jwt && { jwt: jwtConfigOf(manifest.jwt) }),
      memoryMb: manifest.memoryMb,
      cpuMs: manifest.cpuMs,
      timeoutMs: manifest.timeoutMs,
      vars: Object.fromEntries(manifest.vars.map(({ name, value }) => [name, value])),
      secrets: manifest.secrets,
      egress: manifest.egress.map(formatEgressRule),
      caCerts: manifest.caCerts,
      calls: manifest.calls.map(({ provider, name, hash: pin }) => ({
        id: `${provider || id.provider}/${name}`,
        hash: pin.length > 0 ? formatHash(pin) : null,
      })),
      crons: manifest.crons.map(({ text }) => text),
      freshContext: manifest.freshContext,
      record: manifest.record,
      kvScope: manifest.kvScope === KvScope.HASH ? "hash" : "name",
      kv: manifest.kvNamespaces,
      tenancy: tenancyOf(manifest),
      dependencies: manifest.dependencies.map(({ name, version }) => ({ name, version })),
    },
  };
}

function formatEgressRule({ host, port, isPlain }: EgressRule): string {
  return `${isPlain ? "http://" : ""}${host}${port === (isPlain ? 80 : 443) ? "" : `:${port}`}`;
}
