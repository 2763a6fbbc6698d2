import type { JwtIssuer } from "../../generated/tfaas/manifest_pb.js";
import type { JwtConfig } from "../handler.js";

/** All that a manifest keeps of a key. */
export const JWK_MEMBERS = ["kty", "kid", "alg", "crv", "n", "e", "x", "y"] as const;

export type Jwk = Record<(typeof JWK_MEMBERS)[number], string>;

/** A manifest's issuer, written as in a config. */
export function jwtConfigOf({ issuer, audiences, keys, jwksHost, jwksTarget }: JwtIssuer): JwtConfig {
  const written = (key: Jwk) =>
    Object.fromEntries(JWK_MEMBERS.flatMap((name) => (key[name] ? [[name, key[name]]] : [])));
  const url = jwksHost && `https://${jwksHost.host}${jwksHost.port === 443 ? "" : `:${jwksHost.port}`}${jwksTarget}`;
  return { issuer, audience: audiences, jwks: url ?? { keys: keys.map(written) } };
}
