// A real client and the real enclave, with a host between them that lies. A seed fixes the order of its faults; what
// each one hits also depends on timing. For a longer run: TFAAS_HOSTILE_SEEDS=50 TFAAS_HOSTILE_FIRST_SEED=100.
import { createHash, randomBytes } from "node:crypto";
import { fromBinary, toBinary } from "@bufbuild/protobuf";
import { bundle } from "../bundler/index.js";
import { ManifestSchema } from "../generated/tfaas/manifest_pb.js";
import { connect, TfaasError, type Bundle, type Client } from "../sdk/index.js";
import { HostileHost } from "./support/hostile-host.js";
import { Random } from "./support/random.js";
import { Sandbox } from "./support/sandbox.js";

const FIRST_SEED = Number(process.env["TFAAS_HOSTILE_FIRST_SEED"] ?? 1);
const SEEDS = Array.from({ length: Number(process.env["TFAAS_HOSTILE_SEEDS"] ?? 3) }, (_, index) => FIRST_SEED + index);
const ATTACK_LIMIT_MS = 240_000;

const MARKER = `m${randomBytes(12).toString("hex")}`;
// The host is meant to learn this name, which shows that the search for the marker works. Nothing dials it.
const UPSTREAM = "upstream.invalid";
const SOURCE = `
  export const config = { egress: ["${UPSTREAM}"], vars: { SETTING: "${MARKER}" } };
  export default async function ({ text, fetches }: { text: string; fetches: boolean }) {
    const fetched = fetches && (await fetch("https://${UPSTREAM}/" + text.slice(0, 50)).then(() => true, () => false));
    await new Promise((resolve) => setTimeout(resolve, text.length % 2));
    return { version: "THE_VERSION", text: text + "!", fetched };
  }`;

// Any other code would be a wrong answer: NOT_FOUND for a function that was deployed, say.
const CALL_ERRORS = ["UNAVAILABLE", "TIMEOUT", "INTEGRITY", "ATTESTATION_FAILED", "OVERLOADED", "CPU_LIMIT"];
// The operator decides who may deploy, and how much.
const DEPLOY_ERRORS = [...CALL_ERRORS, "UNAUTHORIZED", "TOO_LARGE"];

let sandbox: Sandbox;
let template: Bundle;
beforeAll(async () => {
  sandbox = new Sandbox();
  template = await bundle(sandbox.write("template.ts", SOURCE));
});
afterAll(() => sandbox.dispose());

/** Deploys and calls one function, and knows which answers are right. */
class Tenant {
  readonly name: string;
  answerCount = 0;
  readonly errorCodes = new Set<string>();
  #deployCount = 0;
  #acknowledged = "";
  /** A deploy that failed may still take effect, at any time. */
  readonly #inDoubt = new Set<string>();

  constructor(
    readonly client: Client,
    readonly random: Random,
    index: number,
  ) {
    this.name = `${MARKER}-${index}`;
  }

  get #canFetch(): boolean {
    return this.client.attestation.engine === "v8";
  }

  async deploy(): Promise<void> {
    const version = `${this.name} ${String(++this.#deployCount).padStart(6, "0")}`;
    // Some take several records in the store, and many in the ring.
    const padding = `\n//${" ".repeat(this.random.bool(0.05) ? 600_000 : 0)}\n`;
    const code = Buffer.from(Buffer.from(template.code).toString().replace("THE_VERSION", version) + padding);
    const codeSha256 = createHash("sha256").update(code).digest();
    const fields = { ...fromBinary(ManifestSchema, template.manifest), name: this.name, codeSha256 };
    if (!this.#canFetch) fields.egress = [];
    this.#inDoubt.add(version);
    await this.client.deploy([{ ...template, code, manifest: toBinary(ManifestSchema, fields) }]);
    this.#inDoubt.delete(version);
    this.#acknowledged = version;
  }

  async call(mayFetch = this.random.bool(0.1)): Promise<void> {
    const fetches = mayFetch && this.#canFetch;
    const text = `${MARKER} ${this.random.next()} ${"x".repeat(this.random.bool(0.05) ? 100_000 : 0)}`;
    const answer = (await this.client.call(this.name, { text, fetches }, { timeoutMs: 30_000 })) as { version: string };
    const version = this.#inDoubt.has(answer.version) ? answer.version : this.#acknowledged;
    expect(answer).toEqual({ version, text: `${text}!`, fetched: false });
    this.answerCount++;
  }

  async step(): Promise<void> {
    if (this.random.bool(0.3)) await this.#allow(DEPLOY_ERRORS, this.deploy());
    else await Promise.all([this.#allow(CALL_ERRORS, this.call()), this.#allow(CALL_ERRORS, this.call())]);
  }

  async #allow(codes: string[], attempt: Promise<void>): Promise<void> {
    await attempt.catch((error: unknown) => {
      if (!(error instanceof TfaasError) || !codes.includes(error.code)) throw error;
      this.errorCodes.add(error.code);
    });
  }
}

/** Goes on until every fault has struck, the enclave has felt them, and calls have succeeded all the same. */
async function attack(host: HostileHost, tenants: Tenant[]): Promise<void> {
  const deadline = Date.now() + ATTACK_LIMIT_MS;
  const answerCount = () => tenants.reduce((sum, tenant) => sum + tenant.answerCount, 0);
  const enoughAnswers = answerCount() + 30;
  const outstanding = () => [
    ...host.said("knows").filter((fault) => !host.said("fault").includes(fault)),
    ...(tenants.some(({ errorCodes }) => errorCodes.has("INTEGRITY")) ? [] : ["an INTEGRITY error"]),
    ...(host.said("exit").includes("status 1") ? [] : ["an enclave that gave up"]),
    ...(answerCount() >= enoughAnswers ? [] : ["right answers"]),
  ];

  host.attack();
  await Promise.all(
    tenants.map(async (tenant) => {
      while (outstanding().length > 0 && host.isRunning && Date.now() < deadline) await tenant.step();
    }),
  );
  expect(host.said("knows").length).toBeGreaterThan(20);
  expect(outstanding()).toEqual([]);
}

// The two engines share nearly all that the host can reach, so the lean one gets a third as many seeds.
const RUNS = SEEDS.flatMap((seed, index) => [["v8", seed] as const, ...(index % 3 ? [] : [["lean", seed] as const])]);

it.each(RUNS)(
  "gives a right answer, a clear error or a clean exit, and leaks nothing, on %s under the host of seed %i",
  async (engine, seed) => {
    const host = new HostileHost(`${sandbox.dataDir}-${engine}-${seed}`, seed, engine);
    let client: Client | undefined;
    let seen: Buffer;
    try {
      client = await connect({ host: await host.address(), insecureEmulated: true });
      const tenants = [0, 1, 2].map((index) => new Tenant(client!, new Random(seed * 3 + index), index));
      for (const tenant of tenants) await tenant.deploy().then(() => tenant.call(true));

      await attack(host, tenants);

      // No lie outlasts the liar. A read is safe to repeat, so this one waits out the old connection.
      await host.turnHonest();
      await client.list();
      for (const tenant of tenants) {
        await tenant.call();
        await tenant.deploy().then(() => tenant.call());
      }
    } catch (cause) {
      throw new Error(`${String(cause)}\nThe host's last events:\n${host.lines.slice(-15).join("\n")}`, { cause });
    } finally {
      await client?.close();
      seen = await host.stop();
    }

    const crashes = host.lines.flatMap((line, index) =>
      /^exit (?!status [01]$|asleep$)/.test(line) ? [[...host.lines.slice(index - 4, index + 1), host.stderr]] : [],
    );
    expect(crashes).toEqual([]);
    expect(host.said("clock-reads").some((count) => Number(count) > 0)).toBe(true);
    expect(seen.includes(engine === "v8" ? UPSTREAM : client.attestation.realm)).toBe(true);
    expect([seen.includes(MARKER), seen.includes(MARKER, 0, "utf16le")]).toEqual([false, false]);
  },
  ATTACK_LIMIT_MS + 60_000,
);
