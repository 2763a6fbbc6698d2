// An emulator that holds one version of a function at a time, with the secrets that its owner has supplied.
import { fromBinary, toBinary } from "@bufbuild/protobuf";
import { ManifestSchema, type Manifest } from "../../generated/tfaas/manifest_pb.js";
import type { Bundle } from "../../sdk/functions.js";
import { startEmulator, type Emulator } from "../emulator.js";
import { Run } from "./run.js";

export type SecretValues = Readonly<Record<string, string>>;

// It passes for hex and for base64, as code may decode a key before it uses it.
const STAND_IN = "0".repeat(64);

export class Stage {
  readonly #name: string;
  readonly #secrets: SecretValues;
  #emulator: Emulator | undefined;
  manifest!: Manifest;

  constructor(name: string, secrets: SecretValues) {
    this.#name = name;
    this.#secrets = secrets;
  }

  async show(bundle: Bundle): Promise<void> {
    const { client } = (this.#emulator ??= await startEmulator());
    const own = { name: this.#name, record: true, freshContext: true };
    this.manifest = { ...fromBinary(ManifestSchema, bundle.manifest), ...own };
    const values = this.manifest.secrets.map((name) => [name, valueOf(this.#secrets, name) ?? STAND_IN] as const);
    if (values.length > 0) await client.secrets.set(Object.fromEntries(values));
    await client.deploy([{ ...bundle, manifest: toBinary(ManifestSchema, this.manifest) }]);
  }

  async withRun<T>(work: (run: Run) => Promise<T>): Promise<T> {
    const run = new Run(this.#emulator!.client, this.#name);
    return work(run).finally(() => run.close());
  }

  async close(): Promise<void> {
    await this.#emulator?.stop();
  }
}

export const valueOf = (secrets: SecretValues, name: string): string | undefined =>
  Object.hasOwn(secrets, name) ? secrets[name] : undefined;
