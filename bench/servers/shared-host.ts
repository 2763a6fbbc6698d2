import { createHash } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { fromBinary, toBinary } from "@bufbuild/protobuf";
import type * as Bundler from "../../bundler/index.js";
import { ManifestSchema } from "../../generated/tfaas/manifest_pb.js";
import { inRepo } from "../../scripts/lib/paths.js";
import { ScratchProject, type RunningHost } from "../../scripts/lib/scratch-project.js";
import type { Bundle, Client } from "../../sdk/index.js";
import { generateKeyLine } from "../../sdk/protocol/provider-key.js";
import { connectTo } from "./tfaas.js";

/** Stands in a source for the number that `variantOf` puts there. */
export const VARIANT = "@variant@";

/** An emulated host with a budget of 1 GB, for several providers. */
export async function startSharedHost() {
  const project = new ScratchProject();
  const { address, stop } = await project.startHost("--memory-mb", "1024");
  const clients: Client[] = [];
  return {
    /** Read afresh, as the host may have replaced its enclave. */
    async pids(): Promise<number[]> {
      const status = JSON.parse(await project.tfaas("host", "status", "--json")) as Pick<RunningHost, "pids">;
      return [status.pids.host, status.pids.enclave];
    },
    async build(name: string, source: string): Promise<Bundle> {
      // The built one, as webpack loads the bundler's loaders by their compiled names.
      const { bundle } = (await import(inRepo("dist/bundler/index.mjs"))) as typeof Bundler;
      writeFileSync(join(project.folder, `${name}.js`), source);
      return bundle(join(project.folder, `${name}.js`));
    },
    async newProvider(): Promise<Client> {
      const client = await connectTo(project, address, await generateKeyLine());
      clients.push(client);
      return client;
    },
    async stop(): Promise<void> {
      await Promise.all(clients.map((client) => client.close()));
      stop();
    },
  };
}

/** A function with code of its own, without the time that a build takes. */
export function variantOf(built: Bundle, name: string, variant: number): Bundle {
  const code = Buffer.from(Buffer.from(built.code).toString().replaceAll(VARIANT, String(variant)));
  const codeSha256 = createHash("sha256").update(code).digest();
  const manifest = toBinary(ManifestSchema, { ...fromBinary(ManifestSchema, built.manifest), name, codeSha256 });
  return { ...built, manifest, code };
}

/** Throws unless the function gives this output. Gives the time that it took, in ms. */
export async function timeCall(client: Client, name: string, input: unknown, expected: unknown): Promise<number> {
  const startMs = performance.now();
  const output = await client.call(name, input);
  const tookMs = performance.now() - startMs;
  if (output !== expected) throw new Error(`${name} gave ${JSON.stringify(output)}, not ${JSON.stringify(expected)}`);
  return tookMs;
}
