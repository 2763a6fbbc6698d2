import type { Attestation } from "./attestation/evidence.js";
import { withTimeout } from "./channel/cancellation.js";
import type { Link } from "./channel/link.js";
import { TfaasError } from "./errors.js";
import type { Bundle, Deployment, FunctionDescription, ListedFunction } from "./functions.js";
import { openManifest, signBundles } from "./protocol/manifests.js";
import { formatHash, parseFunctionId, parseHashPin, type FunctionId } from "./protocol/names.js";
import { decodeOutput, encodeInput } from "./protocol/payload.js";
import type { ProviderKey } from "./protocol/provider-key.js";
import { expectReply } from "./protocol/replies.js";
import type { AnyHandler, CallOptions, RemoteFunction } from "./remote-function.js";
import { SourceMaps } from "./source-maps.js";

/**
 * An attested connection to one realm, which `connect` makes. Share one: it carries many calls at once.
 *
 * @example
 * const client = await connect();
 * await client.call("score", { income: 52_000 });
 * await client.close();
 */
export class Client {
  readonly #link: Link;
  readonly #key: ProviderKey;
  readonly #sourceMaps: SourceMaps;

  constructor(link: Link, key: ProviderKey) {
    this.#link = link;
    this.#key = key;
    this.#sourceMaps = new SourceMaps(link);
  }

  /**
   * What was verified about the enclave, at the latest connection.
   *
   * @example
   * console.log(client.attestation.measurement);
   */
  get attestation(): Attestation {
    return this.#link.channel.attestation;
  }

  /**
   * The address of the latest connection, as `host:port`.
   *
   * @example
   * console.log(`connected to ${client.host}`);
   */
  get host(): string {
    return this.#link.channel.peer;
  }

  /**
   * The id of the provider whose key this client holds.
   *
   * @example
   * const id = `${client.provider}/score`;
   */
  get provider(): string {
    return this.#key.provider;
  }

  /**
   * Calls a function of yours by name, or anyone's by id. The input is a JSON value or a `Uint8Array`.
   *
   * @example
   * const verdict = await client.call("score", { income: 52_000 }, { timeoutMs: 2_000 });
   */
  async call(nameOrId: string, input?: unknown, options: CallOptions = {}): Promise<unknown> {
    const id = parseFunctionId(nameOrId, this.provider);
    const hash = parseHashPin(options.hash ?? this.#defaultHash(id));
    const { encoding, payload } = encodeInput(input);
    const message = { case: "call", value: { functionId: id.text, hash, encoding } } as const;
    const send = async (signal: AbortSignal | undefined) => {
      const reply = await this.#link.send({ message, payload }, signal);
      const outcome = reply.frame.reply;
      if (outcome.case === "failure" && outcome.value.stack !== "") {
        throw await this.#sourceMaps.errorWithStack(id.name, outcome.value, signal);
      }
      return decodeOutput(expectReply(reply, "output").encoding, reply.payload);
    };
    return options.timeoutMs === undefined
      ? send(options.signal)
      : withTimeout(options.timeoutMs, options.signal, send);
  }

  /**
   * Gives a deployed function the types of its handler. `defaults` apply to each call.
   *
   * @example
   * import type score from "./score";
   * const { approved } = await client.function<typeof score>("score")({ income: 52_000 });
   */
  function<Handler extends AnyHandler = (input: unknown) => unknown>(
    nameOrId: string,
    defaults: CallOptions = {},
  ): RemoteFunction<Handler> {
    // Field by field, so that an explicit `hash: undefined` cannot lift a pin.
    const call = (input: unknown, options: CallOptions = {}) =>
      this.call(nameOrId, input, {
        hash: options.hash ?? defaults.hash,
        signal: options.signal ?? defaults.signal,
        timeoutMs: options.timeoutMs ?? defaults.timeoutMs,
      });
    return call as RemoteFunction<Handler>;
  }

  /**
   * Signs and deploys functions: all of them, durably, or none.
   *
   * @example
   * import { bundle } from "tfaas/bundler";
   * const [score] = await client.deploy([await bundle("score.ts")]);
   */
  async deploy(bundles: readonly Bundle[]): Promise<Deployment[]> {
    const { functions, payload } = await signBundles(bundles, this.#key, this.attestation.realm);
    expectReply(await this.#link.send({ message: { case: "deploy", value: {} }, payload }), "done");
    return functions.map(({ id, hash }) => this.#deployment(id.name, hash));
  }

  /**
   * All of your functions, in order of name.
   *
   * @example
   * for (const { name, hash } of await client.list()) console.log(name, hash);
   */
  async list(): Promise<ListedFunction[]> {
    const functions: ListedFunction[] = [];
    for (;;) {
      const message = { case: "listFunctions", value: { afterName: functions.at(-1)?.name ?? "" } } as const;
      const page = expectReply(await this.#link.send({ message, readOnly: true }), "functionList");
      for (const { name, hash, isPublic, deployedAtMs } of page.functions) {
        const deployedAt = new Date(Number(deployedAtMs)).toISOString();
        functions.push({ ...this.#deployment(name, formatHash(hash)), public: isPublic, deployedAt });
      }
      if (!page.hasMore || page.functions.length === 0) return functions;
    }
  }

  /**
   * The hash and manifest of a function that is yours or public, checked against its provider's signature.
   *
   * @example
   * const { hash, manifest } = await client.describe("score");
   */
  async describe(nameOrId: string): Promise<FunctionDescription> {
    const id = parseFunctionId(nameOrId, this.provider);
    const message = { case: "describe", value: { functionId: id.text } } as const;
    const { signedManifest } = expectReply(await this.#link.send({ message, readOnly: true }), "functionInfo");
    return openManifest(signedManifest, id, this.attestation.realm);
  }

  /**
   * Deletes one of your functions.
   *
   * @example
   * await client.delete("score");
   */
  async delete(nameOrId: string): Promise<void> {
    const { provider, name, text } = parseFunctionId(nameOrId, this.provider);
    if (provider !== this.provider) {
      throw new TfaasError("UNAUTHORIZED", `${text} is another provider's. Use that provider's key to delete it.`);
    }
    expectReply(await this.#link.send({ message: { case: "deleteFunction", value: { name } } }), "done");
  }

  /**
   * Ends the connection for good. Calls still in flight fail with `UNAVAILABLE`. Safe to call twice.
   *
   * @example
   * afterAll(() => client.close());
   */
  close(): Promise<void> {
    return this.#link.close();
  }

  #defaultHash(id: FunctionId): "any" {
    if (id.provider === this.provider || this.#link.channel.isOwnHost) return "any";
    throw new TfaasError(
      "BAD_INPUT",
      `${id.text} is another provider's function, and its code can change at any time. Pass the hash that you ` +
        `trust (--hash, or hash in the SDK), or "any" to send your input to whatever is deployed.`,
    );
  }

  #deployment(name: string, hash: string): Deployment {
    const id = `${this.provider}/${name}`;
    return { name, id, hash, url: `https://${this.host}/${id}` };
  }
}
