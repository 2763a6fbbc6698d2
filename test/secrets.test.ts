import { createHmac } from "node:crypto";
import { fromBinary, toBinary } from "@bufbuild/protobuf";
import { ManifestSchema } from "../generated/tfaas/manifest_pb.js";
import { failureOf } from "./support/failure.js";
import { renamed, useHost } from "./support/host.js";
import { jsonOf, post } from "./support/https.js";
import { onTerminal } from "./support/terminal.js";

const host = useHost();
const reader = (...names: string[]) => `export const config = { public: true, secrets: ${JSON.stringify(names)} };
  export default (_, ctx) => ctx.secrets;`;
const read = () => host.client.call("reader");
const namesOf = async (client = host.client) => (await client.secrets.list()).map(({ name }) => name);
const generated = async () => ((await read()) as { G: string }).G;

beforeAll(async () => {
  await host.client.secrets.set({ A: "a", UNNAMED: "unnamed" });
  await host.client.secrets.generate("G");
  await host.deploy({ "reader.ts": reader("A", "G") });
});

describe("a function", () => {
  it.each([false, true])("gets the secrets that it names, and no others (freshContext: %s)", async (isFresh) => {
    const named = [
      ["EMPTY", ""],
      ["LONG", "é".repeat(32 * 1024)],
      ["__proto__", "\uFEFF😀\0\r\n"],
    ];
    await host.client.secrets.set(Object.fromEntries(named));
    await host.deploy({
      "app.ts": `export const config = { freshContext: ${isFresh}, vars: { V: "v" }, secrets: ["__proto__", "LONG", "EMPTY"] };
        const atTop = Object.entries(process.env);
        export default { fetch: (_, env, { secrets }) => Response.json({
          atTop, env: Object.entries(env), ctx: Object.entries(secrets), inherited: typeof secrets.constructor }) };`,
    });
    const env = [["V", "v"], ...named];
    for (let i = 0; i < 2; i++) {
      const seen = await (await host.client.fetch("app")).json();
      expect(seen).toEqual({ atTop: env, env, ctx: named, inherited: "undefined" });
    }
  });

  it("has the new value at the next call, while a call in flight ends with the old one", async () => {
    await host.client.secrets.set({ ROTATED: "old" });
    await host.deploy({
      "slow.ts": `export const config = { secrets: ["ROTATED"] };
        export default async function* (input, ctx) { yield "started"; for await (const _ of input ?? []); yield ctx.secrets.ROTATED; }`,
    });
    const input = new TransformStream();
    const inFlight = host.client.stream("slow", input.readable);
    await inFlight.next();
    await host.client.secrets.set({ ROTATED: "new" });
    expect(await host.client.call("slow")).toEqual(["started", "new"]);
    await input.writable.close();
    expect((await inFlight.next()).value).toBe("old");
    await inFlight.return();
  });

  it("is not deployed, nor any beside it, while secrets are missing", async () => {
    const error = await failureOf(host.deploy({ "x.ts": reader("A", "M1", "M2"), "reader.ts": reader("M3") }));
    expect(error.code).toBe("BAD_INPUT");
    expect(error.message).toMatch(/"reader" and "x" need the secrets M1, M2 and M3, .*tfaas secret set M1/);
    expect(await read()).toMatchObject({ A: "a" });
  });

  it("fails once its secret is deleted, names that to its owner alone, and recovers", async () => {
    await host.client.secrets.set({ DOOMED: "x" });
    const [{ url }] = await host.deploy({ "doomed.ts": reader("DOOMED") });
    await host.client.call("doomed");
    await host.client.secrets.delete("DOOMED");
    const error = await failureOf(host.client.call("doomed"));
    expect(error).toMatchObject({ code: "UNAVAILABLE", mayHaveRun: false });
    expect(error.message).toContain("tfaas secret set DOOMED");
    const reply = await post(url, "1", { ca: host.client.attestation.caCertificate });
    expect([reply.status, jsonOf(reply).error.message]).toEqual([
      503,
      expect.stringMatching(/^(?!.*DOOMED).*lacks a secret/),
    ]);
    expect((await host.client.describe("doomed")).manifest.secrets).toEqual(["DOOMED"]);
    await host.client.secrets.set({ DOOMED: "y" });
    expect(await host.client.call("doomed")).toEqual({ DOOMED: "y" });
  });

  it("makes HMAC, Ed25519 and P-256 keys of a generated secret", async () => {
    await host.deploy({
      "keys.ts": `export const config = { secrets: ["G"] };
        const load = (prefix, algorithm) =>
          crypto.subtle.importKey("pkcs8", Buffer.from(prefix + process.env.G, "hex"), algorithm, true, ["sign"]);
        export default async () => {
          const hmac = await crypto.subtle.importKey("raw", Buffer.from(process.env.G, "hex"), { name: "HMAC", hash: "SHA-256" }, false, ["sign"]);
          const keys = [await load("302e020100300506032b657004220420", "Ed25519"),
            await load("3041020100301306072a8648ce3d020106082a8648ce3d030107042730250201010420", { name: "ECDSA", namedCurve: "P-256" })];
          const jwks = await Promise.all(keys.map((key) => crypto.subtle.exportKey("jwk", key)));
          return { mac: Buffer.from(await crypto.subtle.sign("HMAC", hmac, new Uint8Array())).toString("hex"), jwks };
        };`,
    });
    const seed = Buffer.from(await generated(), "hex");
    const jwk = { d: seed.toString("base64url"), x: expect.stringMatching(/^.{43}$/) };
    expect(await host.client.call("keys")).toMatchObject({
      mac: createHmac("sha256", seed).digest("hex"),
      jwks: [jwk, jwk],
    });
  });
});

describe("the enclave", () => {
  it("keeps each provider's secrets apart", async () => {
    const stranger = await host.connectAsStranger();
    const thief = await host.build("thief.ts", reader("A"));
    expect(await namesOf(stranger)).toEqual([]);
    expect((await failureOf(stranger.secrets.delete("A"))).code).toBe("NOT_FOUND");
    expect((await failureOf(stranger.deploy([thief]))).code).toBe("BAD_INPUT");
    await stranger.secrets.set({ A: "theirs" });
    await stranger.deploy([thief]);
    expect(await stranger.call("thief")).toEqual({ A: "theirs" });
    expect(await read()).toMatchObject({ A: "a" });

    const clashing = renamed(thief, "clashing");
    const manifest = fromBinary(ManifestSchema, clashing.manifest);
    manifest.vars.push({ $typeName: "tfaas.proto.Variable", name: "A", value: "" });
    const error = await failureOf(stranger.deploy([{ ...clashing, manifest: toBinary(ManifestSchema, manifest) }]));
    expect(error.message).toContain("none of its vars");
  });

  it("loses no value to or from a generated secret without consent", async () => {
    const { secrets } = host.client;
    const before = await generated();
    expect(before).toMatch(/^[0-9a-f]{64}$/);
    for (const attempt of [
      () => secrets.generate("G"),
      () => secrets.generate("A"),
      () => secrets.set({ A: "b", G: "b" }),
    ]) {
      expect((await failureOf(attempt())).message).toMatch(/^Nothing changed.*--yes/);
    }
    expect(await read()).toEqual({ A: "a", G: before });
    await secrets.generate("G", { overwrite: true });
    expect(await generated()).not.toBe(before);
  });

  it("lists many secrets, and keeps them across a restart", async () => {
    const stranger = await host.connectAsStranger();
    const names = Array.from({ length: 300 }, (_, i) => `S${1000 + i}`);
    await stranger.secrets.set(Object.fromEntries(names.map((name) => [name, name])));
    const before = await read();
    await host.replaceEnclave();
    expect(await namesOf(await host.connect())).toContain("G");
    expect(await namesOf(stranger)).toEqual(names);
    expect(await read()).toEqual(before);
  });
});

it.each([
  [{ OK: "x", "hunter2!": "x" }, "BAD_INPUT"],
  [{ OK: "x", B: undefined }, "BAD_INPUT"],
  [{ OK: "x", B: "hunter2\ud800" }, "BAD_INPUT"],
  [new Map([["OK", "x"]]), "BAD_INPUT"],
  [{ OK: "x", B: "hunter2".padEnd(64 * 1024 + 1) }, "TOO_LARGE"],
  [Object.fromEntries(Array.from({ length: 1001 }, (_, i) => [i ? `B${i}` : "OK", ""])), "TOO_LARGE"],
])("sets none of a bad set of secrets, and repeats no value (%#)", async (values, code) => {
  const error = await failureOf(host.client.secrets.set(values));
  expect([error.code, error.message.includes("hunter2")]).toEqual([code, false]);
  expect(await namesOf()).not.toContain("OK");
});

describe("the command", () => {
  const secret = (args: string, stdin?: string | Uint8Array) =>
    host.sandbox.tfaas(["secret", ...args.split(" ")], { stdin });

  it("sets a value from a pipe less one newline, and refuses one that is empty, binary or an argument", async () => {
    expect((await secret("set A", " hunter2\n\n")).stdout).toBe("Set A\n");
    const refused = await Promise.all([
      secret("set A", "\n"),
      secret("set A", Buffer.of(1, 0)),
      secret("set A -hunter2"),
    ]);
    expect(refused.map(({ status }) => status)).toEqual([1, 1, 2]);
    expect(refused[0].stderr).toContain("A was not set, as its value is empty");
    expect(refused[2].stderr).not.toContain("hunter2");
    expect(await read()).toMatchObject({ A: " hunter2\n" });
  });

  it("prompts on a terminal without showing the value, and refuses a paste of several lines", async () => {
    const typed = await onTerminal(host.sandbox, ["secret", "set", "A"], ["(hidden)", "hunter3\x7f2 é\r"]);
    const pasted = await onTerminal(host.sandbox, ["secret", "set", "A"], ["(hidden)", "hunter4\rhunter5\r"]);
    expect([typed.status, pasted.status]).toEqual([0, 1]);
    expect(typed.stdout + pasted.stdout).not.toContain("hunter");
    expect(await read()).toMatchObject({ A: "hunter2 é" });
  });

  it("imports all of a file or a pipe, or none, and asks before a generated secret is lost", async () => {
    host.sandbox.write(".env", Buffer.from('\uFEFFexport A="x#1"\r\n', "utf16le"));
    expect((await secret("import .env")).stdout).toBe("Set A\n");
    const before = await read();
    const refused = await Promise.all([
      secret("import -", "A=new\nhunter2"),
      secret("import -", "A=new\nG=new"),
      secret("generate A"),
      secret("delete A"),
    ]);
    expect(refused.map(({ status }) => status)).toEqual([1, 2, 2, 2]);
    expect(refused[0].stderr).toContain("stdin, line 2");
    expect(await read()).toEqual({ ...(before as object), A: "x#1" });

    await onTerminal(host.sandbox, ["secret", "set", "G"], ["[y/N]", "y\r"], ["(hidden)", "typed\r"]);
    expect(await generated()).toBe("typed");
  });

  it("lists names and origins, and attest names a function's secrets", async () => {
    await secret("generate A --yes");
    const [listed, attested] = await Promise.all([secret("list"), host.sandbox.tfaas(["attest", "reader"])]);
    expect(listed.stdout).toMatch(/^A +20\S+ +generated$.*^G +20\S+ +set$/ms);
    expect(attested.stdout).toMatch(/secrets.* A, G/);
  });
});
