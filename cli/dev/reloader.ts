// Keeps the enclave on the latest text that builds.
import { setTimeout as sleep } from "node:timers/promises";
import type { BuildResult } from "../../bundler/builder.js";
import type { Bundle } from "../../bundler/index.js";
import type { Client } from "../../sdk/client.js";
import { asTfaasError, TfaasError } from "../../sdk/errors.js";
import type { FetchOptions } from "../../sdk/remote-function.js";
import type { EnvFile } from "./env-file.js";
import { Watcher } from "./watcher.js";

// An editor's writes for one save come within this.
const DEBOUNCE_MS = 5;
// A file that is rewritten without pause must not hold requests for ever.
const MAX_ROUNDS_HELD = 2;

export interface Version {
  /** From 1. */
  number: number;
  bundle: Bundle;
}

export interface Source {
  file: string;
  build: () => Promise<BuildResult>;
  /** Under way already. */
  firstBuild: Promise<BuildResult>;
}

export interface ReloaderSettings {
  source: Source;
  envFile: EnvFile;
  client: Promise<Client>;
  onServing(version: Version, durationMs: number): void;
  onFailure(error: TfaasError, stillServing: Version | undefined): void;
  onWarning(text: string): void;
}

export class Reloader {
  readonly #settings: ReloaderSettings;
  readonly #watcher: Watcher;
  #version: Version | undefined;
  #failure: TfaasError | undefined;
  /** As they were last set on the host, even if the deploy that followed failed. */
  #secrets: Record<string, string> = {};
  #inputs: string[] = [];
  #round: Promise<void> | undefined;
  #isStale = false;
  #isClosed = false;

  constructor(settings: ReloaderSettings) {
    this.#settings = settings;
    this.#watcher = new Watcher(
      () => this.#onChange(),
      (reason) => settings.onWarning(`Some saves will go unseen: ${reason}. Raise the limits in /proc/sys/fs/inotify.`),
    );
    this.#beginRound(() => settings.source.firstBuild);
  }

  /** Resolves once what has been saved so far is served, or has failed. */
  async settled(): Promise<void> {
    for (let rounds = 0; this.#round && rounds < MAX_ROUNDS_HELD; rounds++) await this.#round;
  }

  async fetch(path: string, init: FetchOptions): Promise<Response> {
    await this.settled();
    if (!this.#version) throw this.#failure ?? new TfaasError("UNAVAILABLE", "Nothing is built yet. Try again.");
    return (await this.#settings.client).fetch(this.#version.bundle.name, path, init);
  }

  close(): void {
    this.#isClosed = true;
    this.#watcher.close();
  }

  #onChange(): void {
    this.#isStale = true;
    if (this.#round) return;
    this.#beginRound(async () => {
      await sleep(DEBOUNCE_MS);
      this.#isStale = false;
      return this.#isClosed ? undefined : this.#settings.source.build();
    });
  }

  #beginRound(build: () => Promise<BuildResult | undefined>): void {
    this.#round = build().then(async (built) => {
      if (built && !this.#isClosed) await this.#load(built).catch((thrown) => this.#fail(thrown));
      this.#round = undefined;
      if (this.#isStale && !this.#isClosed) this.#onChange();
    });
  }

  async #load(built: BuildResult): Promise<void> {
    const { source, envFile } = this.#settings;
    // A failed build may have stopped short of files that still matter.
    this.#inputs = "error" in built ? [...new Set([...this.#inputs, ...built.inputs])] : built.inputs;
    this.#watcher.watch([source.file, ...envFile.paths(), ...this.#inputs], built.startMs);
    if ("error" in built) throw built.error;

    const { bundle } = built;
    const secrets = envFile.secretsFor(bundle);
    const last = this.#version;
    const hasNewSecrets = Object.entries(secrets).some(([name, value]) => this.#secrets[name] !== value);
    const isNew = hasNewSecrets || bundle.hash !== last?.bundle.hash;
    if (!isNew && !this.#failure) return;
    const client = await this.#settings.client;
    if (hasNewSecrets) await client.secrets.set(secrets);
    this.#secrets = secrets;
    if (bundle.hash !== last?.bundle.hash) await client.deploy([bundle]);
    this.#failure = undefined;
    this.#version = { number: (last?.number ?? 0) + Number(isNew), bundle };
    for (const warning of bundle.warnings)
      if (!last?.bundle.warnings.includes(warning)) this.#settings.onWarning(warning);
    this.#settings.onServing(this.#version, Date.now() - built.startMs);
  }

  #fail(thrown: unknown): void {
    // It may have read a file that was half written.
    if (this.#isStale || this.#isClosed) return;
    this.#failure = asTfaasError(thrown);
    this.#settings.onFailure(this.#failure, this.#version);
  }
}
