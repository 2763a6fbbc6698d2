import { existsSync } from "node:fs";
import { Agent } from "node:https";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Bundle, Client } from "../sdk/index.js";
import { useDomains } from "./support/domains.js";
import { useProxy } from "./support/envelopes.js";
import { failureOf } from "./support/failure.js";
import { renamed, useHost } from "./support/host.js";
import { jsonOf, post } from "./support/https.js";

const app = (config: object) => `
  export const config = ${JSON.stringify(config)};
  export default {
    fetch: (request, env, { caller }) => Response.json({ caller, seen: request.headers.get("authorization") }),
  };`;
const host = useHost({
  "site.ts": app({}),
  "open.ts": app({ public: true }),
  "thrower.ts": 'export default () => { throw new Error("trade secret"); };',
  "lambda.ts": "export const handler = async (event, context) => context.caller;",
  "whisk.ts": "export const main = (params, ctx) => ctx.caller;",
});
const domains = useDomains(host);
const sealed = useProxy(host);
const idOf = (name: string) => `${host.client.provider}/${name}`;
const holderOf = async (name: string) => host.connect({ token: (await host.client.createToken(name)).token });
const codeOf = async (call: Promise<unknown>) => (await failureOf(call)).code;
const agent = new Agent({ keepAlive: true, maxSockets: 1 });
const https = (name: string, authorization: string) =>
  post(`https://${host.client.host}/${idOf(name)}`, "null", {
    agent,
    ca: host.client.attestation.caCertificate,
    headers: { authorization },
  });
let who: Bundle;
let stranger: Client;

beforeAll(async () => {
  who = await host.build("who.ts", "export default (input, ctx) => ctx.caller;");
  await host.client.deploy([who]);
  stranger = await host.connectAsStranger();
});
afterAll(() => agent.destroy());

it("tells every shape of handler who is calling", async () => {
  const owner = { kind: "owner", id: host.client.provider, label: "first" };
  for (const name of ["who", "lambda", "whisk"]) expect(await host.client.call(name)).toEqual(owner);
  expect(await host.client.call("site")).toEqual({ caller: owner, seen: null });
  expect(await host.client.call("who", new Blob(["a"]).stream())).toEqual(owner);
  expect(await stranger.call(idOf("open"))).toEqual({ caller: { kind: "anonymous" }, seen: null });

  const label = 'Zoë\'s "shop" 100% 🦉';
  const { id, token } = await host.client.createToken("who", { label });
  expect(token).toMatch(/_[0-9a-f]{64}$/);
  expect(await (await host.connect({ token })).call("who")).toEqual({ kind: "token", id, label });
});

it("lets a token call, pin and describe its function, and do nothing else", async () => {
  const holder = await holderOf("who");
  const { hash } = await holder.describe("who");
  expect(await holder.call("who", null, { hash })).toMatchObject({ kind: "token" });
  expect(await codeOf(holder.call("who", null, { hash: `sha256:${"0".repeat(64)}` }))).toBe("FUNCTION_CHANGED");
  const others = [
    () => holder.call("site"),
    () => holder.describe("site"),
    () => holder.list(),
    () => holder.delete("who"),
    () => holder.deploy([who]),
    () => holder.createToken("who"),
    () => holder.listTokens(),
  ];
  for (const attempt of others) expect(await codeOf(attempt())).toBe("UNAUTHORIZED");
  expect((await failureOf((await holderOf("thrower")).call("thrower"))).message).not.toContain("trade secret");
});

it("does not let one provider use, list or revoke another's tokens through a function of the same name", async () => {
  await stranger.deploy([who]);
  const theirs = await stranger.createToken("who");
  expect(await codeOf((await host.connect({ token: theirs.token })).call(idOf("who")))).toBe("UNAUTHORIZED");
  expect((await stranger.listTokens()).map(({ id }) => id)).toEqual([theirs.id]);
  expect(await codeOf(stranger.revokeToken((await host.client.createToken("who")).id))).toBe("NOT_FOUND");
});

it("gives a wrong token the same answer for a private function as for a missing one", async () => {
  const { token } = await host.client.createToken("who");
  await host.client.call("site");
  for (const bearer of [token, `${token.slice(0, -1)}x`, "a.b.c", "junk"]) {
    const [site, missing] = [await https("site", `Bearer ${bearer}`), await https("missing", `Bearer ${bearer}`)];
    expect([site.status, jsonOf(site)]).toEqual([401, jsonOf(missing)]);
  }
});

it("refuses a revoked token on the very next call of connections that are open", async () => {
  const { id, token } = await host.client.createToken("who");
  const [holder, other] = [await host.connect({ token }), await holderOf("who")];
  await holder.call("who");
  expect((await https("who", `Bearer ${token}`)).status).toBe(200);
  await host.client.revokeToken(id);
  expect(await failureOf(holder.call("who"))).toMatchObject({ code: "UNAUTHORIZED", mayHaveRun: false });
  expect(await https("who", `Bearer ${token}`)).toMatchObject({ status: 401, reusedSocket: true });
  expect(await other.call("who")).toMatchObject({ kind: "token" });
});

it("revokes a leaked token whose id and function nobody knows, and prints only the id", async () => {
  const { id, token } = await host.client.createToken("whisk");
  const [holder, other] = [await host.connect({ token }), await holderOf("whisk")];
  expect(await codeOf(stranger.revokeToken(token))).toBe("NOT_FOUND");
  expect((await host.sandbox.json(["token", "revoke", token])).value).toEqual({ revoked: id });
  expect(await codeOf(holder.call("whisk"))).toBe("UNAUTHORIZED");
  expect(await other.call("whisk")).toMatchObject({ kind: "token" });
});

it("refuses a token from the moment that it expires", async () => {
  // A loaded machine may take longer than a short token lasts.
  for (let expiresInMs = 300; ; expiresInMs *= 2) {
    const { token, expiresAt } = await host.client.createToken("who", { expiresInMs });
    const holder = await host.connect({ token });
    const hasWorked = await holder.call("who").catch(() => false);
    await sleep(Date.parse(expiresAt!) - Date.now() + 150);
    expect((await failureOf(holder.call("who"))).message).toContain("expired");
    if (hasWorked) return;
  }
});

it("keeps a token through a redeploy and a restart, and ends it with its function", async () => {
  await host.client.deploy([renamed(who, "brief"), renamed(who, "brief-2")]);
  const [holder, neighbour] = [await holderOf("brief"), await holderOf("brief-2")];
  await host.deploy({ "brief.ts": 'export default () => "new";' });
  await host.replaceEnclave();
  expect(await holder.call("brief")).toBe("new");
  await host.client.delete("brief");
  await host.client.deploy([renamed(who, "brief")]);
  await host.client.call("brief");
  expect(await codeOf(holder.call("brief"))).toBe("UNAUTHORIZED");
  expect(await host.client.listTokens("brief")).toEqual([]);
  expect(await neighbour.call("brief-2")).toMatchObject({ kind: "token" });
});

it("hides the header that admitted a call, and shows any other", async () => {
  for (const name of ["site", "open"]) {
    const { id, token } = await host.client.createToken(name);
    expect(jsonOf(await https(name, `bEARER  ${token}`))).toEqual({ caller: { kind: "token", id }, seen: null });
  }
  for (const seen of ["Bearer its-own", "Bearer tfaas_unknown", "Bearer a.b.c", "Basic YTpi"]) {
    expect(jsonOf(await https("open", seen))).toEqual({ caller: { kind: "anonymous" }, seen });
  }
  for (const client of [host.client, await holderOf("site")]) {
    const response = await client.fetch("site", "/", { headers: { authorization: "Bearer its-own" } });
    expect(await response.json()).toMatchObject({ seen: "Bearer its-own" });
  }
});

it("takes a token on a provider's domain", async () => {
  await domains.serve(host.client, "app.example.test");
  const { token } = await host.client.createToken("site");
  const { request } = await domains.http2("app.example.test");
  expect(await request()).toMatchObject({ status: 401 });
  expect(await request({ authorization: `Bearer ${token}` })).toMatchObject({ caller: { kind: "token" }, seen: null });
});

it("takes a token, and refuses a revoked key, in envelopes", async () => {
  const { id, token } = await host.client.createToken("who");
  const key = await host.client.createKey("browser");
  const [holder, owner] = [await sealed.connect({ token }), await sealed.connect({ key })];
  expect([await holder.call("who"), await owner.call("who")]).toMatchObject([{ id }, { label: "browser" }]);
  await Promise.all([host.client.revokeToken(id), host.client.revokeKey("browser")]);
  for (const client of [holder, owner]) expect(await codeOf(client.call("who"))).toBe("UNAUTHORIZED");
});

it("refuses bad requests by name", async () => {
  expect(await codeOf(host.client.createToken("missing"))).toBe("NOT_FOUND");
  for (const options of [{ label: "a\nb" }, { label: "é".repeat(65) }, { expiresInMs: 0 }, { expiresInMs: 2 ** 52 }]) {
    expect(await codeOf(host.client.createToken("who", options))).toBe("BAD_INPUT");
  }
  for (const token of ["", "Bearer x", "tfaas-key-1.x"])
    expect(await codeOf(host.connect({ token }))).toBe("BAD_INPUT");
});

it("creates, uses, lists and revokes a token from the command, for a caller who has no key", async () => {
  const { sandbox } = host;
  const { value } = await sandbox.json(["token", "create", "lambda", "--label", "shop", "--expires", "90d"]);
  expect(Date.parse(value.expiresAt) - Date.parse(value.createdAt)).toBe(90 * 86_400_000);
  const env = { TFAAS_HOME: join(sandbox.root, "caller"), TFAAS_TOKEN: value.token, TFAAS_HOST: host.client.host };
  const { hash } = await host.client.describe("lambda");
  const [invoked, attested, listed] = await Promise.all([
    sandbox.json(["invoke", "lambda", "--insecure-emulated", "--hash", hash], { env }),
    sandbox.json(["attest", idOf("lambda"), "--insecure-emulated"], { env }),
    sandbox.tfaas(["token", "list", "lambda"], { env: { TFAAS_TOKEN: value.token } }),
  ]);
  expect(invoked.value).toEqual({ kind: "token", id: value.id, label: "shop" });
  expect(attested.value.function.hash).toBe(hash);
  expect(existsSync(join(env.TFAAS_HOME, "provider.key"))).toBe(false);
  expect(listed.stdout).toContain(value.id);
  expect(listed.stdout).not.toContain(value.token);

  await sandbox.tfaas(["token", "revoke", value.id]);
  expect((await sandbox.json(["invoke", "lambda", "--token", value.token])).value.error.code).toBe("UNAUTHORIZED");
});
