import type { Token as TokenMessage } from "../generated/tfaas/access_pb.js";
import type { Link } from "./channel/link.js";
import { TfaasError } from "./errors.js";
import { encodeText, toHex } from "./protocol/bytes.js";
import { sha256 } from "./protocol/crypto.js";
import { checkOptionNames } from "./protocol/options.js";
import { expectReply } from "./protocol/replies.js";
import { isoTime } from "./protocol/times.js";

const TOKEN = /^tfaas_[0-9a-f]{32}_[0-9a-f]{64}$/;
const TOKEN_ID = /^[a-z0-9-]{1,63}\.[0-9a-f]{16}$/;

/**
 * A token, less its secret. Times are ISO 8601, by the host's clock.
 *
 * @example
 * const lasting = (await client.listTokens()).filter(({ expiresAt }) => !expiresAt);
 */
export interface ListedToken {
  /** For `revokeToken`, and what the function sees as `ctx.caller.id`. It is no secret. */
  id: string;
  /** The function that it calls. */
  name: string;
  label?: string;
  createdAt: string;
  expiresAt?: string;
}

/**
 * A new token. The host keeps only a hash, so `token` cannot be shown again.
 *
 * @example
 * const { token } = await client.createToken("score");
 */
export interface CreatedToken extends ListedToken {
  token: string;
}

/**
 * How a new token differs from one with no label that never expires.
 *
 * @example
 * await client.createToken("score", { label: "shop", expiresInMs: 3_600_000 });
 */
export interface TokenOptions {
  /** At most 128 bytes. The function sees it as `ctx.caller.label`. */
  label?: string | undefined;
  expiresInMs?: number | undefined;
}

export async function createToken(link: Link, functionName: string, options: TokenOptions): Promise<CreatedToken> {
  checkOptionNames("createToken()", options, ["label", "expiresInMs"], '{ label: "shop" }');
  const { label = "", expiresInMs } = options;
  if (typeof label !== "string" || label.length > 128) {
    throw new TfaasError("BAD_INPUT", "A token's label is a string of at most 128 bytes. Give a shorter one.");
  }
  if (expiresInMs !== undefined && !(Number.isSafeInteger(expiresInMs) && expiresInMs > 0)) {
    throw new TfaasError("BAD_INPUT", "expiresInMs must be a whole number above 0. Leave it out for no expiry.");
  }
  const value = { functionName, label, lifetimeMs: BigInt(expiresInMs ?? 0) };
  const created = expectReply(await link.send({ message: { case: "createToken", value } }), "token");
  return { ...tokenOf(created), token: created.token };
}

export async function listTokens(link: Link, functionName: string): Promise<ListedToken[]> {
  const tokens: ListedToken[] = [];
  for (;;) {
    const message = { case: "listTokens", value: { functionName, afterId: tokens.at(-1)?.id ?? "" } } as const;
    const page = expectReply(await link.send({ message, readOnly: true }), "tokenList");
    tokens.push(...page.tokens.map(tokenOf));
    if (!page.hasMore || page.tokens.length === 0) return tokens;
  }
}

/** Gives its id. */
export async function revokeToken(link: Link, idOrToken: string): Promise<string> {
  const text = parseIdOrToken(idOrToken);
  const id = TOKEN.test(text) ? await findId(link, text) : text;
  expectReply(await link.send({ message: { case: "revokeToken", value: { id } } }), "done");
  return id;
}

/** The error does not quote it, as it may be most of a token. */
export function parseIdOrToken(text: string): string {
  if (TOKEN_ID.test(text) || TOKEN.test(text)) return text;
  throw new TfaasError("BAD_INPUT", `That is not a whole token, or a token's id as "tfaas token list" shows it.`);
}

// An id is its function's name, and the start of the token's hash.
async function findId(link: Link, token: string): Promise<string> {
  const ending = `.${toHex(await sha256(encodeText(token))).slice(0, 16)}`;
  const found = (await listTokens(link, "")).find(({ id }) => id.endsWith(ending));
  if (found) return found.id;
  throw new TfaasError("NOT_FOUND", "You have no such token here. It was revoked, or is for another host or provider.");
}

function tokenOf({ id, label, createdAtMs, expiresAtMs }: TokenMessage): ListedToken {
  return {
    id,
    name: id.slice(0, id.indexOf(".")),
    ...(label && { label }),
    createdAt: isoTime(createdAtMs),
    ...(expiresAtMs > 0n && { expiresAt: isoTime(expiresAtMs) }),
  };
}
