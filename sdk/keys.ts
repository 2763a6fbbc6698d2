import type { Link } from "./channel/link.js";
import { TfaasError } from "./errors.js";
import { equalBytes, toHex } from "./protocol/bytes.js";
import { grantKey } from "./protocol/key-chain.js";
import { checkOptionNames } from "./protocol/options.js";
import { generateFurtherKeyLine, parseKeyLine, type ProviderKey } from "./protocol/provider-key.js";
import { expectReply } from "./protocol/replies.js";
import { isoTime } from "./protocol/times.js";

/**
 * One of the provider's keys that this host accepts.
 *
 * @example
 * const full = (await client.listKeys()).filter(({ deployOnly }) => !deployOnly);
 */
export interface ListedKey {
  /** `"first"` for the key that gave the provider its id. */
  label: string;
  deployOnly: boolean;
  /** In hex. */
  publicKey: string;
  /** Whether it is this client's. */
  inUse: boolean;
  /** ISO 8601, by the host's clock. The first key has neither this nor `createdBy`. */
  createdAt?: string;
  /** The label of the key that created it. */
  createdBy?: string;
}

/**
 * What a new key may do.
 *
 * @example
 * await client.createKey("ci", { deployOnly: true });
 */
export interface KeyOptions {
  /** It can deploy and list functions, and nothing else. Default: it can do all that the first key can. */
  deployOnly?: boolean | undefined;
}

export async function createKey(link: Link, granter: ProviderKey, label: string, options: KeyOptions): Promise<string> {
  checkOptionNames("createKey()", options, ["deployOnly"], "{ deployOnly: true }");
  const line = await generateFurtherKeyLine(granter.provider, parseKeyLabel(label), Boolean(options.deployOnly));
  const value = await grantKey(granter, await parseKeyLine(line, "The new key"), link.channel.attestation.realm);
  expectReply(await link.send({ message: { case: "createKey", value } }), "done");
  return line;
}

export async function listKeys(link: Link, own: ProviderKey): Promise<ListedKey[]> {
  const { keys } = expectReply(
    await link.send({ message: { case: "listKeys", value: {} }, readOnly: true }),
    "keyList",
  );
  return keys.flatMap(({ grant, isRevoked, createdAtMs, createdBy }) => {
    if (!grant || isRevoked) return [];
    return {
      label: grant.label,
      deployOnly: grant.isDeployOnly,
      publicKey: toHex(grant.publicKey),
      inUse: equalBytes(grant.publicKey, own.publicKey),
      ...(createdBy && { createdAt: isoTime(createdAtMs), createdBy }),
    };
  });
}

export async function revokeKey(link: Link, label: string): Promise<void> {
  expectReply(await link.send({ message: { case: "revokeKey", value: { label: parseKeyLabel(label) } } }), "done");
}

/** The error does not quote it, as it may be the key itself. */
export function parseKeyLabel(label: string): string {
  if (typeof label === "string" && /^[a-z0-9-]{1,63}$/.test(label)) return label;
  throw new TfaasError(
    "BAD_INPUT",
    `A key's label is at most 63 lower-case letters, digits and "-", as in "laptop-2".`,
  );
}
