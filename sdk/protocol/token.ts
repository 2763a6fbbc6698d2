import { TfaasError } from "../errors.js";

const MAX_TOKEN_LENGTH = 16 * 1024;

/** Checks a token or a JWT as far as a client can. `origin` names its source in errors, which never quote it. */
export function parseToken(text: unknown, origin: string): string {
  const refuse = (problem: string): never => {
    throw new TfaasError("BAD_INPUT", `${origin} ${problem}. Give what "tfaas token create" printed, or a JWT.`);
  };
  const token = typeof text === "string" ? text.trim() : refuse("is not a string");
  // A secret that CI failed to set must not turn into the owner's key.
  if (token === "") refuse("is empty");
  if (token.startsWith("tfaas-key-")) refuse("is a provider's key, which belongs in TFAAS_KEY");
  if (/^bearer\s/i.test(token)) refuse('starts with "Bearer", which only an HTTP header needs');
  if (!/^[!-~]+$/.test(token)) refuse("has spaces or other characters that no token has");
  if (token.length > MAX_TOKEN_LENGTH) refuse("is over 16 KiB");
  return token;
}

/** Whose function a token is for. A JWT does not say. */
export function providerOfToken(token: string | undefined): string | undefined {
  return /^tfaas_([0-9a-f]{32})_/.exec(token ?? "")?.[1];
}
