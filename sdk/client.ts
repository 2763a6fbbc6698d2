import type { Attestation } from "./attestation/evidence.js";
import { Callees } from "./calls/callees.js";
import { Caller } from "./calls/caller.js";
import { callForResponse } from "./calls/http.js";
import { callScheduled, type ScheduledOptions } from "./calls/scheduled.js";
import { callForOutput, callForValues } from "./calls/values.js";
import type { Link } from "./channel/link.js";
import { addDomain, deleteDomain, listDomains, type Domain, type DomainCredentials } from "./domains.js";
import { sealCall, type SealedCall } from "./envelope/queue.js";
import { TfaasError } from "./errors.js";
import type { Bundle, Deployment, FunctionDescription, ListedFunction } from "./functions.js";
import { createKey, listKeys, revokeKey, type KeyOptions, type ListedKey } from "./keys.js";
import type { KvOperations } from "./kv-types.js";
import { acceptStateRollback, openKv } from "./kv.js";
import type { FunctionPins } from "./lock/format.js";
import type { LogEntry, LogOptions } from "./log-entry.js";
import { LogReader } from "./logs.js";
import { openManifest, signBundles } from "./protocol/manifests.js";
import { formatHash, parseFunctionId } from "./protocol/names.js";
import { checkOptionNames } from "./protocol/options.js";
import type { ProviderKey } from "./protocol/provider-key.js";
import { expectReply } from "./protocol/replies.js";
import { isoTime } from "./protocol/times.js";
import * as receipts from "./receipts/calls.js";
import type { Receipt } from "./receipts/format.js";
import { ReceiptCaller } from "./receipts/receipt-caller.js";
import { fetchRecording, type Recording } from "./recording/recording.js";
import type { AnyHandler, CallOptions, FetchOptions, RemoteFunction } from "./remote-function.js";
import { Secrets } from "./secrets.js";
import { checkFitsLeanEngine } from "./lean-engine.js";
import { SourceMaps } from "./source-maps.js";
import {
  createToken,
  listTokens,
  revokeToken,
  type CreatedToken,
  type ListedToken,
  type TokenOptions,
} from "./tokens.js";
import { chooseVersion, listVersions, restoreVersion, type RollbackOptions, type Version } from "./versions.js";

const CALL_OPTIONS = ["hash", "signal", "timeoutMs"];
const RECEIPT_OPTIONS = [...CALL_OPTIONS, "nonce"];

/** Whom a client acts as. */
export interface Credentials {
  /** What its connection proves. */
  key?: ProviderKey | undefined;
  /** What its calls show. */
  token?: string | undefined;
  /** Whose functions are this user's own, and so need no pin. */
  provider: string | undefined;
}

/**
 * An attested connection to one realm, which `connect` makes. Share one: it carries many calls at once.
 *
 * @example
 * const client = await connect();
 * await client.call("score", { income: 52_000 });
 * await client.close();
 */
export class Client {
  /**
   * Your secrets on this host.
   *
   * @example
   * await client.secrets.set({ BUREAU_KEY: key });
   */
  readonly secrets: Secrets;
  readonly #link: Link;
  readonly #credentials: Credentials;
  readonly #sourceMaps: SourceMaps;
  readonly #callees: Callees;

  constructor(link: Link, credentials: Credentials, pins: FunctionPins) {
    this.secrets = new Secrets(link);
    this.#link = link;
    this.#credentials = credentials;
    this.#sourceMaps = new SourceMaps(link);
    this.#callees = new Callees(credentials.provider, pins, link.channel.isOwnHost, credentials.token);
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
   * The id of the provider whose key this client holds, or else whose token.
   *
   * @example
   * const id = `${client.provider}/score`;
   */
  get provider(): string {
    return this.#credentials.key?.provider ?? this.#callees.defaultProvider;
  }

  /**
   * Calls a function of yours or of the lock's by name, or anyone's by id. The input is a JSON value, a `Uint8Array`, or
   * an async iterable or `ReadableStream` of those. A generator's values come as one array.
   *
   * @example
   * const verdict = await client.call("score", { income: 52_000 }, { timeoutMs: 2_000 });
   */
  async call(nameOrId: string, input?: unknown, options: CallOptions = {}): Promise<unknown> {
    checkOptionNames("call()", options, CALL_OPTIONS, "{ timeoutMs: 2000 }");
    return callForOutput(this.#caller(nameOrId, options), input, options);
  }

  /**
   * Calls a function when the loop starts, and gives each of its values as it is made. A plain output is one value.
   * The function pauses for a slow loop, and leaving the loop cancels the call.
   *
   * @example
   * for await (const word of client.stream("tell", { topic: "owls" })) console.log(word);
   */
  stream(nameOrId: string, input?: unknown, options: CallOptions = {}): AsyncGenerator<unknown, void> {
    checkOptionNames("stream()", options, CALL_OPTIONS, "{ timeoutMs: 2000 }");
    return callForValues(() => this.#caller(nameOrId, options), input, options);
  }

  /**
   * Sends a function an HTTP request, over the attested connection. Both bodies stream. It resolves with any status
   * that the function gives, and rejects with a `TfaasError` if the function could not answer.
   *
   * @example
   * const response = await client.fetch("app", "/users", { method: "POST", body: JSON.stringify(user) });
   */
  async fetch(nameOrId: string, path = "/", options: FetchOptions = {}): Promise<Response> {
    return callForResponse(this.#caller(nameOrId, options), this.host, path, options);
  }

  /**
   * Runs the `scheduled` handler of one of your functions now, and waits for all that it gives to `waitUntil`.
   *
   * @example
   * await client.scheduled("report");
   */
  async scheduled(nameOrId: string, options: ScheduledOptions = {}): Promise<void> {
    checkOptionNames("scheduled()", options, [...CALL_OPTIONS, "cron", "scheduledTime"], '{ cron: "0 6 * * *" }');
    const readCrons = async () => (await this.describe(nameOrId)).manifest.crons;
    return callScheduled(this.#caller(nameOrId, options), readCrons, options);
  }

  /**
   * `call`, with the enclave's signed word on which code gave this output for this input. `verifyReceipt` checks that
   * later, offline. If the function fails, the receipt is on the error.
   *
   * @example
   * const { output, receipt } = await client.callWithReceipt("score", { income: 52_000 });
   */
  async callWithReceipt(
    nameOrId: string,
    input?: unknown,
    options: CallOptions & receipts.ReceiptOptions = {},
  ): Promise<{ output: unknown; receipt: Receipt }> {
    checkOptionNames("callWithReceipt()", options, RECEIPT_OPTIONS, '{ nonce: "order-7" }');
    return receipts.callWithReceipt(this.#receiptCaller(nameOrId, options), input, options);
  }

  /**
   * `stream`, with a receipt for all of its values once they have ended.
   *
   * @example
   * const words = client.streamWithReceipt("tell", { topic: "owls" });
   * for await (const word of words) console.log(word);
   * console.log(words.receipt);
   */
  streamWithReceipt(
    nameOrId: string,
    input?: unknown,
    options: CallOptions & receipts.ReceiptOptions = {},
  ): receipts.ReceiptStream {
    checkOptionNames("streamWithReceipt()", options, RECEIPT_OPTIONS, '{ nonce: "order-7" }');
    return receipts.streamWithReceipt(() => this.#receiptCaller(nameOrId, options), input, options);
  }

  /**
   * `fetch`, with a receipt for the method, the path, the status and both bodies, of at most 32 MiB each. It resolves
   * once the whole response has come.
   *
   * @example
   * const { response, receipt } = await client.fetchWithReceipt("app", "/users?page=2");
   */
  async fetchWithReceipt(
    nameOrId: string,
    path = "/",
    options: FetchOptions & receipts.ReceiptOptions = {},
  ): Promise<{ response: Response; receipt: Receipt }> {
    return receipts.fetchWithReceipt(this.#receiptCaller(nameOrId, options), this.host, path, options);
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
    const withDefaults = (options: CallOptions = {}): CallOptions => ({
      ...defaults,
      ...options,
      hash: options.hash ?? defaults.hash,
      signal: options.signal ?? defaults.signal,
      timeoutMs: options.timeoutMs ?? defaults.timeoutMs,
    });
    const call = (input: unknown, options?: CallOptions) => this.call(nameOrId, input, withDefaults(options));
    const stream = (input: unknown, options?: CallOptions) => this.stream(nameOrId, input, withDefaults(options));
    return Object.assign(call, { stream }) as unknown as RemoteFunction<Handler>;
  }

  /**
   * Seals a call for a queue, and sends nothing. Anyone can deliver it later, to any node of the realm, any number of
   * times: the function sees the same `requestId` each time. It lasts until the realm is upgraded.
   *
   * @example
   * const { envelope, open } = await client.seal("score", { income: 52_000 });
   * const reply = await fetch("https://prod.example/.well-known/tfaas/envelope", { method: "POST", body: envelope });
   * console.log(await open(reply));
   */
  async seal(
    nameOrId: string,
    input?: unknown,
    options: Pick<CallOptions, "hash"> & receipts.ReceiptOptions = {},
  ): Promise<SealedCall> {
    checkOptionNames("seal()", options, ["hash", "nonce"], '{ hash: "sha256:…" }');
    return sealCall(this.#link, this.#caller(nameOrId, options), input, options.nonce);
  }

  /**
   * Signs and deploys functions: all of them, durably, or none.
   *
   * @example
   * import { bundle } from "tfaas/bundler";
   * const [score] = await client.deploy([await bundle("score.ts")]);
   */
  async deploy(bundles: readonly Bundle[]): Promise<Deployment[]> {
    if (this.attestation.engine === "lean") bundles.forEach(checkFitsLeanEngine);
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
        const deployedAt = isoTime(deployedAtMs);
        functions.push({ ...this.#deployment(name, formatHash(hash)), public: isPublic, deployedAt });
      }
      if (!page.hasMore || page.functions.length === 0) return functions;
    }
  }

  /**
   * The hash and manifest of a function that you may call, checked against its provider's signature.
   *
   * @example
   * const { hash, manifest } = await client.describe("score");
   */
  async describe(nameOrId: string): Promise<FunctionDescription> {
    const id = this.#callees.idOf(nameOrId);
    const message = { case: "describe", value: { functionId: id.text, token: this.#credentials.token ?? "" } } as const;
    const { signedManifest } = expectReply(await this.#link.send({ message, readOnly: true }), "functionInfo");
    return openManifest(signedManifest, id, this.attestation.realm);
  }

  /**
   * The versions that are kept of one of your functions, newest first.
   *
   * @example
   * const serving = (await client.versions("score")).find(({ current }) => current);
   */
  async versions(nameOrId: string): Promise<Version[]> {
    return listVersions(this.#link, this.#ownName(nameOrId, "see its versions"));
  }

  /**
   * Makes a kept version serve again: by default the one that the current version replaced, so each rollback goes
   * one deploy further back. Only `to` leads to what a revoked key deployed. Like `deploy`, it changes no lock.
   *
   * @example
   * const { version, hash } = await client.rollback("score");
   */
  async rollback(nameOrId: string, options: RollbackOptions = {}): Promise<Deployment & { version: number }> {
    checkOptionNames("rollback()", options, ["to"], "{ to: 3 }");
    const name = this.#ownName(nameOrId, "roll it back");
    const chosen = chooseVersion(name, await listVersions(this.#link, name), options.to);
    await restoreVersion(this.#link, name, chosen);
    return { ...this.#deployment(name, chosen.hash), version: chosen.version };
  }

  /**
   * What one of your functions has logged, oldest first. It covers every call that was answered before the loop starts.
   *
   * @example
   * for await (const { message } of client.logs("score", { follow: true })) console.log(message);
   */
  logs(nameOrId: string, options: LogOptions = {}): AsyncGenerator<LogEntry, void> {
    checkOptionNames("logs()", options, ["follow", "signal", "after"], "{ follow: true }");
    return new LogReader(this.#link, this.#sourceMaps, this.#ownName(nameOrId, "read its logs")).read(options);
  }

  /**
   * The recorded calls of one of your functions, with the code that they ran. It has every call that had ended.
   *
   * @example
   * import { replay } from "tfaas/testing";
   * const { different } = await replay(await client.recording("score"));
   */
  async recording(nameOrId: string): Promise<Recording> {
    return fetchRecording(this.#link, this.#ownName(nameOrId, "read its record"));
  }

  /**
   * The state of one of your functions, as `ctx.kv` has it, but without transactions. It refuses each request if
   * `kvScope: "hash"` seals that state to its code.
   *
   * @example
   * await client.kv("score").set("threshold", 30_000);
   */
  kv(nameOrId: string): KvOperations {
    return openKv(this.#link, this.#ownName(nameOrId, "reach its state"));
  }

  /** @internal For `lock --accept-rollback`. See AcceptStateRollback in proto/tfaas/channel.proto. */
  acceptStateRollback(): Promise<void> {
    return acceptStateRollback(this.#link);
  }

  /** @internal For `replay`, in an emulator. See Call.is_steered in proto/tfaas/channel.proto. */
  steer(nameOrId: string, events: AsyncIterable<Uint8Array>): AsyncGenerator<unknown, void> {
    return callForValues(() => this.#caller(nameOrId, { hash: "any" }), events, {}, { isSteered: true });
  }

  /**
   * Deletes one of your functions, with its versions, its state, its logs and its record.
   *
   * @example
   * await client.delete("score");
   */
  async delete(nameOrId: string): Promise<void> {
    const name = this.#ownName(nameOrId, "delete it");
    expectReply(await this.#link.send({ message: { case: "deleteFunction", value: { name } } }), "done");
  }

  /**
   * Serves one of your functions at the root of a name that the operator has granted to you. Without a certificate,
   * the enclave makes a key, once, and the result has a `csr` for it. A new certificate replaces the old at once.
   *
   * @example
   * const { csr } = await client.addDomain("app.example.com", "app");
   * await client.addDomain("app.example.com", "app", { cert: await getSigned(csr) });
   */
  async addDomain(hostname: string, nameOrId: string, credentials: DomainCredentials = {}): Promise<Domain> {
    return addDomain(this.#link, hostname, this.#ownName(nameOrId, "give it a domain"), credentials);
  }

  /**
   * All of your domains, in order of name.
   *
   * @example
   * for (const { hostname, expiresAt } of await client.listDomains()) console.log(hostname, expiresAt);
   */
  listDomains(): Promise<Domain[]> {
    return listDomains(this.#link);
  }

  /**
   * Stops serving a domain, and deletes its keys and its certificate.
   *
   * @example
   * await client.deleteDomain("app.example.com");
   */
  deleteDomain(hostname: string): Promise<void> {
    return deleteDomain(this.#link, hostname);
  }

  /**
   * Makes a token that calls one of your functions, through its redeploys, and does nothing else.
   *
   * @example
   * const { id, token } = await client.createToken("score", { label: "shop" });
   */
  async createToken(nameOrId: string, options: TokenOptions = {}): Promise<CreatedToken> {
    return createToken(this.#link, this.#ownName(nameOrId, "make a token for it"), options);
  }

  /**
   * The tokens of one of your functions, or of all, in order of id.
   *
   * @example
   * for (const { id, label } of await client.listTokens("score")) console.log(id, label);
   */
  async listTokens(nameOrId?: string): Promise<ListedToken[]> {
    return listTokens(this.#link, nameOrId === undefined ? "" : this.#ownName(nameOrId, "list its tokens"));
  }

  /**
   * Refuses a token from its next call on. It takes the token's id or the token itself, and gives the id.
   *
   * @example
   * await client.revokeToken(id);
   */
  revokeToken(idOrToken: string): Promise<string> {
    return revokeToken(this.#link, idOrToken);
  }

  /**
   * Makes a further key that this host accepts as yours, and gives it as one line, which nobody else ever has.
   *
   * @example
   * const ci = await connect({ key: await client.createKey("ci", { deployOnly: true }) });
   */
  async createKey(label: string, options: KeyOptions = {}): Promise<string> {
    return createKey(this.#link, this.#key, label, options);
  }

  /**
   * The keys that this host accepts as yours, oldest first.
   *
   * @example
   * for (const { label, deployOnly } of await client.listKeys()) console.log(label, deployOnly);
   */
  async listKeys(): Promise<ListedKey[]> {
    return listKeys(this.#link, this.#key);
  }

  /**
   * Ends a key's rights and connections on this host. Any key can be revoked but the last full one.
   *
   * @example
   * await client.revokeKey("ci");
   */
  revokeKey(label: string): Promise<void> {
    return revokeKey(this.#link, label);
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

  get #key(): ProviderKey {
    if (this.#credentials.key) return this.#credentials.key;
    throw new TfaasError("UNAUTHORIZED", "This needs a provider's key, and a token will not do. Connect with one.");
  }

  #caller(nameOrId: string, { hash }: { hash?: string | undefined }): Caller {
    return new Caller(this.#link, this.#sourceMaps, this.#callees.find(nameOrId, hash), this.#credentials.token);
  }

  #receiptCaller(
    nameOrId: string,
    { hash, nonce }: Pick<CallOptions, "hash"> & receipts.ReceiptOptions,
  ): ReceiptCaller {
    return new ReceiptCaller(
      this.#link,
      this.#sourceMaps,
      this.#callees.find(nameOrId, hash),
      this.#credentials.token,
      nonce,
    );
  }

  #ownName(nameOrId: string, aim: string): string {
    const { provider, name, text } = parseFunctionId(nameOrId, this.provider);
    if (provider === this.provider) return name;
    throw new TfaasError("UNAUTHORIZED", `${text} is another provider's. Use that provider's key to ${aim}.`);
  }

  #deployment(name: string, hash: string): Deployment {
    const id = `${this.provider}/${name}`;
    return { name, id, hash, url: `https://${this.host}/${id}` };
  }
}
