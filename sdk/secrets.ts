import { create, toBinary } from "@bufbuild/protobuf";
import { SecretValuesSchema } from "../generated/tfaas/secrets_pb.js";
import type { Link } from "./channel/link.js";
import { TfaasError } from "./errors.js";
import { encodeText } from "./protocol/bytes.js";
import { checkSize, MAX_SECRET_BYTES, MAX_SECRETS_BYTES } from "./protocol/limits.js";
import { parseSecretName } from "./protocol/names.js";
import { checkOptionNames } from "./protocol/options.js";
import { expectReply } from "./protocol/replies.js";
import { isoTime } from "./protocol/times.js";

/**
 * All that can be read of a secret.
 *
 * @example
 * const names = (await client.secrets.list()).map(({ name }) => name);
 */
export interface ListedSecret {
  name: string;
  /** ISO 8601, by the host's clock. */
  changedAt: string;
  /** Whether the enclave made its value. */
  generated: boolean;
}

/**
 * Consent to lose a value for good.
 *
 * @example
 * await client.secrets.generate("SIGNING_KEY", { overwrite: true });
 */
export interface OverwriteOptions {
  overwrite?: boolean | undefined;
}

/**
 * A provider's secrets on one host. A change takes effect on the next call, and calls in flight keep the old value.
 *
 * @example
 * await client.secrets.set({ BUREAU_KEY: key });
 */
export class Secrets {
  readonly #link: Link;

  constructor(link: Link) {
    this.#link = link;
  }

  /**
   * Sets all of these, or none. It replaces a generated secret only with `overwrite`.
   *
   * @example
   * await client.secrets.set({ DB_USER: user, DB_PASSWORD: password });
   */
  async set(values: Readonly<Record<string, string>>, options: OverwriteOptions = {}): Promise<void> {
    checkOptionNames("secrets.set()", options, ["overwrite"], "{ overwrite: true }");
    checkValues(values);
    const payload = toBinary(SecretValuesSchema, create(SecretValuesSchema, { values }));
    checkSize("This set of secrets", payload.length, MAX_SECRETS_BYTES, "Set fewer at once.");
    const message = { case: "setSecrets", value: { overwritesGenerated: options.overwrite === true } } as const;
    expectReply(await this.#link.send({ message, payload }), "done");
  }

  /**
   * Has the enclave make a secret of 256 random bits, as 64 hex digits. It replaces one only with `overwrite`.
   *
   * @example
   * await client.secrets.generate("SIGNING_KEY");
   */
  async generate(name: string, options: OverwriteOptions = {}): Promise<void> {
    checkOptionNames("secrets.generate()", options, ["overwrite"], "{ overwrite: true }");
    const value = { name: parseSecretName(name), overwrites: options.overwrite === true };
    expectReply(await this.#link.send({ message: { case: "generateSecret", value } }), "done");
  }

  /**
   * All of them, in order of name, without their values.
   *
   * @example
   * for (const { name, changedAt } of await client.secrets.list()) console.log(name, changedAt);
   */
  async list(): Promise<ListedSecret[]> {
    const secrets: ListedSecret[] = [];
    for (;;) {
      const message = { case: "listSecrets", value: { afterName: secrets.at(-1)?.name ?? "" } } as const;
      const page = expectReply(await this.#link.send({ message, readOnly: true }), "secretList");
      for (const { name, changedAtMs, isGenerated } of page.secrets) {
        secrets.push({ name, changedAt: isoTime(changedAtMs), generated: isGenerated });
      }
      if (!page.hasMore || page.secrets.length === 0) return secrets;
    }
  }

  /**
   * Deletes a secret for good. Calls to the functions that name it fail until it is set again.
   *
   * @example
   * await client.secrets.delete("OLD_KEY");
   */
  async delete(name: string): Promise<void> {
    const message = { case: "deleteSecret", value: { name: parseSecretName(name) } } as const;
    expectReply(await this.#link.send({ message }), "done");
  }
}

function checkValues(values: unknown): void {
  // A Map would pass for an empty object.
  if (typeof values !== "object" || values === null || Symbol.iterator in values) {
    throw new TfaasError("BAD_INPUT", 'secrets.set() takes an object. Call it as secrets.set({ NAME: "value" }).');
  }
  for (const [name, value] of Object.entries(values)) {
    parseSecretName(name);
    if (typeof value !== "string" || /\p{Surrogate}/u.test(value)) {
      const problem = value === undefined ? "is undefined" : "is not a string of valid Unicode";
      throw new TfaasError(
        "BAD_INPUT",
        `The secret ${name} ${problem}. Give it text, with any bytes as hex or base64.`,
      );
    }
    if (encodeText(value).length > MAX_SECRET_BYTES) throw secretTooLarge(name);
  }
}

export function secretTooLarge(name: string): TfaasError {
  return new TfaasError("TOO_LARGE", `The secret ${name} is past the limit of 64 KiB. Split it over several.`);
}
