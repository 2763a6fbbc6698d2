import { base64Decode, base64Encode } from "@bufbuild/protobuf/wire";
import { TfaasError } from "../errors.js";
import { concatBytes } from "./bytes.js";
import { ECDSA_SHA256, P256 } from "./crypto.js";
import { providerIdOf } from "./names.js";

// The format's version, the provider's id, and a PKCS #8 private key in base64url. A further key adds its label and
// rights, which are only for show: the enclave has its own record.
const KEY_LINE = /^tfaas-key-1\.([0-9a-f]{32})\.([\w-]+)(?:\.([a-z0-9-]+)\.(full|deploy-only))?$/;

export interface ProviderKey {
  readonly provider: string;
  readonly publicKey: Uint8Array;
  readonly label: string;
  readonly isDeployOnly: boolean;
  sign(message: Uint8Array): Promise<Uint8Array>;
}

/** The first key of a new provider, as one line of text. */
export async function generateKeyLine(): Promise<string> {
  const pkcs8 = await generateKey();
  return `tfaas-key-1.${await providerIdOf((await importKey(pkcs8)).publicKey)}.${pkcs8}`;
}

/** It counts for nothing until a host has a grant for it. */
export async function generateFurtherKeyLine(provider: string, label: string, isDeployOnly: boolean): Promise<string> {
  return `tfaas-key-1.${provider}.${await generateKey()}.${label}.${isDeployOnly ? "deploy-only" : "full"}`;
}

/** `origin` names the key's source in errors, which never quote the key itself. */
export async function parseKeyLine(line: string, origin: string): Promise<ProviderKey> {
  const [, provider, pkcs8, label, rights] = KEY_LINE.exec(line.trim()) ?? [];
  if (provider === undefined || pkcs8 === undefined) {
    throw new TfaasError(
      "BAD_INPUT",
      `${origin} ${line.trim() === "" ? "is empty" : "is not a key that this version of tfaas can read"}. ` +
        `It must hold the whole line of a provider.key file or from "tfaas key create", which starts with "tfaas-key-1.".`,
    );
  }
  const key = await importKey(pkcs8).catch(() => undefined);
  if (!key || (label === undefined && (await providerIdOf(key.publicKey)) !== provider)) {
    throw new TfaasError("BAD_INPUT", `${origin} is damaged or cut short. Copy the whole key again from its source.`);
  }
  return { ...key, provider, label: label ?? "first", isDeployOnly: rights === "deploy-only" };
}

async function generateKey(): Promise<string> {
  const { privateKey } = await crypto.subtle.generateKey(P256, true, ["sign", "verify"]);
  return base64Encode(new Uint8Array(await crypto.subtle.exportKey("pkcs8", privateKey)), "url");
}

async function importKey(pkcs8: string): Promise<Pick<ProviderKey, "publicKey" | "sign">> {
  const privateKey = await crypto.subtle.importKey("pkcs8", base64Decode(pkcs8), P256, true, ["sign"]);
  const { x = "", y = "" } = await crypto.subtle.exportKey("jwk", privateKey);
  const publicKey = concatBytes([Uint8Array.of(4), base64Decode(x), base64Decode(y)]);
  return {
    publicKey,
    sign: async (message) => new Uint8Array(await crypto.subtle.sign(ECDSA_SHA256, privateKey, message.slice())),
  };
}
