import { writeFile } from "node:fs/promises";
import type { Command } from "commander";
import { reasonOf } from "../../sdk/errors.js";
import { TfaasError, type Attestation, type FunctionDescription, type JwtConfig } from "../../sdk/index.js";
import { plainReport } from "../attest-report.js";
import {
  attestTarget,
  callerCommand,
  functionArgument,
  targetOf,
  useAndClose,
  type ConnectionOptions,
} from "../connection.js";
import { pinnedDownstream } from "../downstream.js";
import { printResult, table, warn } from "../output.js";
import { examples } from "../usage.js";

export function addAttest(program: Command): void {
  callerCommand(program, "attest")
    .description("verify a host's enclave, and say what that proves and what it does not")
    .argument("[function]", "also report on this function", functionArgument)
    .option("--ca <file>", "write the realm's CA certificate there, for HTTPS callers")
    .addHelpText("after", examples("tfaas attest", "tfaas attest score --ca realm.pem"))
    .action(attest);
}

async function attest(nameOrId: string | undefined, options: ConnectionOptions & { ca?: string }, command: Command) {
  const target = targetOf(options);
  const { client, isOwnHost } = await attestTarget(target, options);
  const [described, downstream] = await useAndClose(client, async () => {
    const first = nameOrId === undefined ? undefined : await client.describe(nameOrId);
    return [first, first ? await pinnedDownstream(client, first) : []] as const;
  });
  const dataLeavesBy = described ? exitsOf(described, downstream) : [];
  const pinnedHashes = described && target.pinned?.functions[described.id];
  // No failure, since this command is how a caller looks at the version that it has been refused.
  if (described && pinnedHashes?.includes(described.hash) === false) {
    warn(`${described.id} is ${described.hash}, but the lock pins ${pinnedHashes.join(" or ")}.`);
  }
  const { host, attestation } = client;
  const { caCertificate, ...enclave } = attestation;
  if (options.ca !== undefined) await writeCa(options.ca, caCertificate);
  const report = plainReport({
    attestation,
    isOwnHost,
    namedMeasurements: options.measurement ?? [],
    isRealmPinned: target.pinned !== undefined,
    function: described && { ...described, pinnedHashes },
    downstream,
  });
  printResult(command, { ...enclave, host, function: described && { ...described, dataLeavesBy } }, [
    report,
    "\n\n",
    table([...enclaveRows(attestation), ...(described ? functionRows(described, dataLeavesBy) : [])]),
  ]);
}

function enclaveRows(attestation: Attestation): string[][] {
  const { mode, engine, measurement, realm, council, tenants, tcbStatus, advisoryIds } = attestation;
  return [
    ["mode", mode],
    ["engine", engine],
    ["measurement", measurement],
    ["realm", realm],
    ["council", council.keys.length === 0 ? "none" : `${council.threshold} of ${council.keys.join(", ")}`],
    ["tenants", tenants],
    ["TCB status", tcbStatus],
    ...(advisoryIds.length > 0 ? [["advisories", advisoryIds.join(", ")]] : []),
  ];
}

function functionRows({ id, hash, manifest }: FunctionDescription, exits: string[]): string[][] {
  const list = (items: string[]) => items.join(", ") || "none";
  return [
    [],
    ["function", id],
    ["hash", hash],
    [
      "callers",
      manifest.public ? "anyone" : `its provider, and the holders of its tokens${manifest.jwt ? " or of JWTs" : ""}`,
    ],
    ...(manifest.jwt ? jwtRows(manifest.jwt) : []),
    ["limits", `${manifest.memoryMb} MB, ${manifest.cpuMs} ms of CPU, ${manifest.timeoutMs} ms in all`],
    ["vars", list(Object.entries(manifest.vars).map(([name, value]) => `${name}=${JSON.stringify(value)}`))],
    ["secrets", list(manifest.secrets)],
    ["state", manifest.kvScope === "hash" ? "sealed to this code" : "shared with its provider and its other versions"],
    ["egress", list(manifest.egress)],
    ["calls", list(manifest.calls.map(({ id: callee, hash: pin }) => `${callee}@${pin ?? "any code"}`))],
    ...(manifest.crons.length > 0 ? [["crons", manifest.crons.join("; ")]] : []),
    ["further roots", manifest.caCerts.length === 0 ? "none" : `${manifest.caCerts.length}, which --json shows`],
    ["packages", list(manifest.dependencies.map(({ name, version }) => `${name}@${version}`))],
    ["built by", `tfaas ${manifest.tfaasVersion}`],
    ...exits.map((exit, index) => [index === 0 ? "data leaves by" : "", exit]),
  ];
}

function jwtRows({ issuer, audience, jwks }: JwtConfig): string[][] {
  const keys =
    typeof jwks === "string"
      ? `whatever ${jwks} serves, which the hash does not cover`
      : `${jwks.keys.length}, which the hash covers`;
  return [
    ["JWT issuer", issuer],
    ["JWT audience", [audience].flat().join(", ")],
    ["JWT keys", keys],
  ];
}

// A function has no storage but `ctx.kv`, and no network but `fetch`, so these are all.
function exitsOf({ manifest }: FunctionDescription, downstream: readonly FunctionDescription[]): string[] {
  return [
    "its output, to this caller or a later one",
    "what it logs, throws or tags, to its provider",
    ...configuredExitsOf(manifest),
    ...downstream.flatMap((callee) => configuredExitsOf(callee.manifest).map((exit) => `in ${callee.id}: ${exit}`)),
  ];
}

function configuredExitsOf({ egress, calls, record, kvScope }: FunctionDescription["manifest"]): string[] {
  const fetches = egress.map((rule) => `fetch, to ${rule}${rule.startsWith("http://") ? " and to the operator" : ""}`);
  const hops = calls.map(({ id, hash }) => `ctx.call, to ${id}${hash ? `@${hash}` : ", whose code is not pinned"}`);
  const records = record ? ["a record of each call's input and all that it observed, to its provider"] : [];
  const state = kvScope === "hash" ? [] : ["what it stores in ctx.kv, to its provider and to its other versions"];
  return [...state, ...records, ...fetches, ...hops];
}

async function writeCa(path: string, pem: string): Promise<void> {
  if (pem === "")
    throw new TfaasError("BAD_INPUT", "The lean engine serves no HTTPS, and so has no CA. Leave out --ca.");
  await writeFile(path, pem).catch((cause: unknown) => {
    throw new TfaasError("BAD_INPUT", `Cannot write ${path}: ${reasonOf(cause)}. Give --ca another path.`, { cause });
  });
}
