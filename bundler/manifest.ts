// The canonical manifest, whose digest is a function's hash.
import { createHash } from "node:crypto";
import { create, toBinary } from "@bufbuild/protobuf";
import { KvScope, ManifestSchema } from "../generated/tfaas/manifest_pb.js";
import { MAX_PAYLOAD_BYTES } from "../sdk/protocol/limits.js";
import { formatHash } from "../sdk/protocol/names.js";
import { TENANCIES } from "../sdk/protocol/tenancy.js";
import { packageVersion } from "../shared/package-root.js";
import type { Config } from "./entry/config.js";
import { compareText } from "./order.js";
import { fail } from "./problem.js";
import type { Package } from "./source/project.js";

const FORMAT_VERSION = 1;
const MAX_MANIFEST_BYTES = 256 * 1024;

export function encodeManifest(
  config: Config & { name: string },
  code: Uint8Array,
  sourceMap: Uint8Array,
  packages: Package[],
): Uint8Array {
  const shrink = "Import less, or pass large data as input.";
  checkSize("the bundle", code, MAX_PAYLOAD_BYTES, shrink);
  checkSize("the source map", sourceMap, MAX_PAYLOAD_BYTES, shrink);

  const releases = new Map(packages.map(({ name, version }) => [`${name}@${version}`, { name, version }]));
  const rules = new Map(config.egress.map((rule) => [JSON.stringify(rule), rule]));
  const message = create(ManifestSchema, {
    formatVersion: FORMAT_VERSION,
    tfaasVersion: packageVersion,
    name: config.name,
    codeSha256: sha256(code),
    sourceMapSha256: sha256(sourceMap),
    isPublic: config.public,
    memoryMb: config.memoryMb,
    cpuMs: config.cpuMs,
    timeoutMs: config.timeoutMs,
    vars: [...config.vars].map(([name, value]) => ({ name, value })).sort((a, b) => compareText(a.name, b.name)),
    secrets: [...config.secrets],
    dependencies: [...releases.values()].sort(
      (a, b) => compareText(a.name, b.name) || compareText(a.version, b.version),
    ),
    egress: [...rules.values()].sort(
      (a, b) => compareText(a.host, b.host) || a.port - b.port || Number(a.isPlain) - Number(b.isPlain),
    ),
    caCerts: [...new Set(config.caCerts)].sort(compareText),
    calls: [...config.calls].sort((a, b) => compareText(a.name, b.name) || compareText(a.provider, b.provider)),
    crons: [...config.crons],
    freshContext: config.freshContext,
    record: config.record,
    kvScope: config.kvScope === "hash" ? KvScope.HASH : KvScope.NAME,
    kvNamespaces: [...config.kv],
    tenancy: TENANCIES.indexOf(config.tenancy),
    ...(config.jwt && { jwt: config.jwt }),
  });
  const manifest = toBinary(ManifestSchema, message);
  checkSize("the manifest", manifest, MAX_MANIFEST_BYTES, "Move large vars into imported files.");
  return manifest;
}

export function hashOf(manifest: Uint8Array): string {
  return formatHash(sha256(manifest));
}

function sha256(bytes: Uint8Array): Buffer {
  return createHash("sha256").update(bytes).digest();
}

function checkSize(what: string, bytes: Uint8Array, maxBytes: number, nextStep: string): void {
  if (bytes.length <= maxBytes) return;
  fail(`${what} is ${Math.ceil(bytes.length / 1024)} KiB; the limit is ${maxBytes / 1024} KiB`, nextStep);
}
