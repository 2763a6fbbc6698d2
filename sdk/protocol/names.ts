import { TfaasError } from "../errors.js";
import { fromHex, toHex } from "./bytes.js";
import { sha256, transcript } from "./crypto.js";

const FUNCTION = /^(?:([0-9a-f]{32})\/)?([a-z0-9-]{1,63})$/;

export interface FunctionId {
  provider: string;
  name: string;
  /** `<provider>/<name>` */
  text: string;
}

/** A bare name is one of `ownProvider`'s functions. */
export function parseFunctionId(nameOrId: string, ownProvider: string): FunctionId {
  const [, provider = ownProvider, name] = (typeof nameOrId === "string" && FUNCTION.exec(nameOrId)) || [];
  if (name === undefined) {
    throw new TfaasError(
      "BAD_INPUT",
      `${JSON.stringify(nameOrId)} is not a function's name or id. A name is at most 63 lower-case letters, ` +
        `digits and "-", and an id is <provider>/<name>. "tfaas list" shows yours.`,
    );
  }
  return { provider, name, text: `${provider}/${name}` };
}

export const SECRET_NAME_RULE = 'at most 128 letters, digits and "_", with no digit first';

export const isSecretName = (name: unknown): boolean => typeof name === "string" && /^[A-Za-z_]\w{0,127}$/.test(name);

/** The error does not repeat the text, which may be a value in the wrong place. */
export function parseSecretName(name: string): string {
  if (isSecretName(name)) return name;
  throw new TfaasError("BAD_INPUT", `That is not a secret's name. Use ${SECRET_NAME_RULE}.`);
}

export function parseProviderId(id: string): string {
  if (/^[0-9a-f]{32}$/i.test(id)) return id.toLowerCase();
  throw new TfaasError(
    "BAD_INPUT",
    `${JSON.stringify(id)} is not a provider's id. Give 32 hex digits, as "tfaas whoami" prints for that provider.`,
  );
}

/** Whether it is a provider's id or a function's, which is what a realm can be made for. */
export const isTenant = (text: string): boolean => /^[0-9a-f]{32}(\/[a-z0-9-]{1,63})?$/.test(text);

export const isRealmId = (text: string): boolean => /^[0-9a-f]{32}$/.test(text);

export function parseRealmId(id: string): string {
  if (isRealmId(id.toLowerCase())) return id.toLowerCase();
  const nextStep = 'Give 32 hex digits, as "tfaas attest" and "tfaas host status" print.';
  throw new TfaasError("BAD_INPUT", `${JSON.stringify(id)} is not a realm's id. ${nextStep}`);
}

export async function providerIdOf(firstPublicKey: Uint8Array): Promise<string> {
  const digest = await sha256(transcript("tfaas/1 provider id", firstPublicKey));
  return toHex(digest.subarray(0, 16));
}

export const formatHash = (hash: Uint8Array): string => `sha256:${toHex(hash)}`;

/** The hash that a caller insists on, as the wire has it: empty for `"any"`. */
export function parseHashPin(pin: string): Uint8Array {
  if (pin === "any") return new Uint8Array();
  if (/^sha256:[0-9a-f]{64}$/i.test(pin)) return fromHex(pin.slice("sha256:".length));
  throw new TfaasError(
    "BAD_INPUT",
    `${JSON.stringify(pin)} is not a hash. Give "sha256:" and 64 hex digits, as "tfaas build" prints, or "any".`,
  );
}

export function parseMeasurement(measurement: string): string {
  if (/^[0-9a-f]{64}$/i.test(measurement)) return measurement.toLowerCase();
  throw new TfaasError(
    "BAD_INPUT",
    `${JSON.stringify(measurement)} is not a measurement. Give 64 hex digits, as "tfaas attest" prints.`,
  );
}
