import type { Link } from "./channel/link.js";
import { TfaasError } from "./errors.js";
import { formatHash, parseHashPin } from "./protocol/names.js";
import { expectReply } from "./protocol/replies.js";
import { isoTime } from "./protocol/times.js";

/**
 * One of the versions that are kept of a function.
 *
 * @example
 * for (const { version, hash } of await client.versions("score")) console.log(version, hash);
 */
export interface Version {
  /** From 1, in the order of deploys. */
  version: number;
  hash: string;
  /** ISO 8601, by the host's clock. */
  deployedAt: string;
  /** The label of the key that deployed it. */
  deployedBy: string;
  /** Whether that key has been revoked since. If so, a rollback leads here only if `to` names it. */
  keyRevoked: boolean;
  /** Whether it serves calls now. */
  current: boolean;
  /** The version that was current when this one was deployed, to which a rollback from it leads. */
  replaced?: number;
}

/**
 * Which version a rollback leads to.
 *
 * @example
 * await client.rollback("score", { to: 3 });
 */
export interface RollbackOptions {
  /** A version's number, its hash, or at least the first eight digits of that. */
  to?: number | string | undefined;
}

export async function listVersions(link: Link, name: string): Promise<Version[]> {
  const message = { case: "listVersions", value: { name } } as const;
  const { versions } = expectReply(await link.send({ message, readOnly: true }), "versionList");
  return versions
    .map(({ number, hash, deployedAtMs, replacedNumber, keyLabel, isKeyRevoked }, index) => ({
      version: Number(number),
      hash: formatHash(hash),
      deployedAt: isoTime(deployedAtMs),
      deployedBy: keyLabel,
      keyRevoked: isKeyRevoked,
      current: index === 0,
      ...(replacedNumber > 0 && { replaced: Number(replacedNumber) }),
    }))
    .sort((a, b) => b.version - a.version);
}

export async function restoreVersion(link: Link, name: string, { version, hash }: Version): Promise<void> {
  const value = { name, number: BigInt(version), hash: parseHashPin(hash) };
  expectReply(await link.send({ message: { case: "rollback", value } }), "done");
}

/** A version's number, or the start of its hash. */
export function parseVersionChoice(to: number | string): number | string {
  if (typeof to === "number" ? Number.isSafeInteger(to) && to > 0 : /^[1-9]\d{0,6}$/.test(to)) return Number(to);
  const digits = typeof to === "string" && /^(?:sha256:)?([0-9a-f]{8,64})$/i.exec(to)?.[1];
  if (digits) return `sha256:${digits.toLowerCase()}`;
  const nextStep = 'Give its number, or at least 8 digits of its hash, as "tfaas versions" prints.';
  throw new TfaasError("BAD_INPUT", `${JSON.stringify(to)} does not name a version. ${nextStep}`);
}

export function chooseVersion(name: string, versions: readonly Version[], to: RollbackOptions["to"]): Version {
  const current = versions.find((version) => version.current);
  const choice = to === undefined ? current?.replaced : parseVersionChoice(to);
  const matches = versions.filter(({ version, hash }) =>
    typeof choice === "string" ? hash.startsWith(choice) : version === choice,
  );
  const chosen = matches.find(({ current }) => current) ?? matches.find(({ keyRevoked }) => !keyRevoked) ?? matches[0];
  if (matches.some(({ hash }) => hash !== chosen?.hash)) {
    throw new TfaasError("BAD_INPUT", `Several hashes of "${name}" start with ${choice}. Give the whole hash.`);
  }
  if (chosen?.keyRevoked && to === undefined) {
    const nextStep = `Pick one from "tfaas versions ${name}" with --to, which can be this one if you know its hash.`;
    throw new TfaasError("BAD_INPUT", `Nothing changed. ${revokedOrigin(name, chosen)} ${nextStep}`);
  }
  if (chosen) return chosen;
  const problem =
    choice === undefined
      ? `"${name}" is at its first version, so there is none before it`
      : `Version ${choice} of "${name}" is not kept`;
  throw new TfaasError("NOT_FOUND", `${problem}. "tfaas versions ${name}" shows those that are there, for --to.`);
}

export function revokedOrigin(name: string, { version, deployedBy }: Version): string {
  return `Version ${version} of "${name}" was deployed by the key "${deployedBy}", which has been revoked since.`;
}
