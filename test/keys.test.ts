import { create } from "@bufbuild/protobuf";
import { join } from "node:path";
import { ClientFrameSchema } from "../generated/tfaas/channel_pb.js";
import { SignedManifestSchema } from "../generated/tfaas/manifest_pb.js";
import { backUpHost } from "../sdk/host/backup.js";
import { restoreHost } from "../sdk/host/move.js";
import type { Bundle, Client } from "../sdk/index.js";
import { sha256, transcript } from "../sdk/protocol/crypto.js";
import type { RequestMessage } from "../sdk/protocol/frames.js";
import { grantKey } from "../sdk/protocol/key-chain.js";
import { openManifest } from "../sdk/protocol/manifests.js";
import { parseFunctionId } from "../sdk/protocol/names.js";
import { generateFurtherKeyLine, generateKeyLine, parseKeyLine } from "../sdk/protocol/provider-key.js";
import { failureOf } from "./support/failure.js";
import { useHost } from "./support/host.js";
import { rawChannelAs } from "./support/raw-channel.js";

const host = useHost();
const codeOf = async (call: Promise<unknown>) => (await failureOf(call)).code;
const labelsOf = async (client: Client) => (await client.listKeys()).map(({ label }) => label);
const parse = (line: string) => parseKeyLine(line, "The key");
const connectWith = async (line: Promise<string> | string) => host.connect({ key: await line });
let who: Bundle;

beforeAll(async () => {
  who = await host.build("who.ts", "export default (input, ctx) => (input ? new Promise(() => {}) : ctx.caller);");
});

it("lets a provider outlive its first key, with its id and its functions", async () => {
  const firstLine = await generateKeyLine();
  const laptop = await connectWith(firstLine);
  await laptop.deploy([who]);
  expect(await failureOf(laptop.revokeKey("first"))).toMatchObject({ message: expect.stringContaining("last full") });
  const spare = await connectWith(laptop.createKey("spare"));
  await spare.createKey("ci", { deployOnly: true });

  const inFlight = failureOf(laptop.call("who", "hang"));
  await laptop.call("who");
  await spare.revokeKey("first");
  expect((await inFlight).code).toBe("UNAUTHORIZED");
  expect(await codeOf(laptop.list())).toBe("UNAUTHORIZED");
  expect(await codeOf(connectWith(firstLine))).toBe("UNAUTHORIZED");

  expect(await spare.call("who")).toEqual({ kind: "owner", id: laptop.provider, label: "spare" });
  expect(await spare.listKeys()).toMatchObject([
    { label: "spare", deployOnly: false, inUse: true, createdBy: "first" },
    { label: "ci", deployOnly: true, inUse: false, createdBy: "spare" },
  ]);
  expect(await codeOf(spare.revokeKey("spare"))).toBe("BAD_INPUT");
});

it("leaves one key standing when two revoke each other at once", async () => {
  const first = await host.connectAsStranger();
  const second = await connectWith(first.createKey("second"));
  await first.createKey("third");
  const outcomes = await Promise.allSettled([first.revokeKey("second"), second.revokeKey("first")]);
  expect(outcomes.map(({ status }) => status).sort()).toEqual(["fulfilled", "rejected"]);
});

it("frees the label of a key that revokes itself, and refuses one that is taken", async () => {
  const first = await host.connectAsStranger();
  const second = await connectWith(first.createKey("second"));
  for (const label of ["second", "first", "No Good"]) expect(await codeOf(first.createKey(label))).toBe("BAD_INPUT");
  await second.revokeKey("second");
  await first.createKey("second");
  expect(await codeOf(second.list())).toBe("UNAUTHORIZED");
  expect(await codeOf(first.revokeKey("nobody"))).toBe("NOT_FOUND");
});

it("refuses a deploy-only key every request but the few that a deploy needs", async () => {
  const owner = await host.connectAsStranger();
  const line = await owner.createKey("ci", { deployOnly: true });
  // The line's own word on its rights counts for nothing.
  const ci = await connectWith(line.replace(/deploy-only$/, "full"));
  const thrower = 'export const config = { public: true };\nexport default () => { throw new Error("trade secret"); };';
  await ci.deploy([who, await host.build("thrower.ts", thrower)]);
  expect((await ci.list()).map(({ name }) => name)).toEqual(["thrower", "who"]);
  expect(await codeOf(ci.call("who"))).toBe("UNAUTHORIZED");
  expect((await failureOf(ci.call("thrower"))).message).not.toContain("trade secret");
  expect((await failureOf(owner.call("thrower"))).message).toContain("trade secret");

  // From the protocol itself, so that a new request is covered too.
  const allowed = ["deploy", "listFunctions", "describe", "present"];
  const notManagement = ["attest", "authenticate", "call", "cancel", "chunk", "credit"];
  const raw = await rawChannelAs(host, line);
  const requests = ClientFrameSchema.oneofs[0].fields.filter((field) => field.fieldKind === "message");
  for (const { localName } of requests.filter((field) => ![...allowed, ...notManagement].includes(field.localName))) {
    raw.send(3, { case: localName, value: {} } as RequestMessage);
    expect([localName, await raw.nextFailure()]).toEqual([localName, { id: 3, code: "UNAUTHORIZED" }]);
  }
  raw.socket.destroy();
});

it("refuses a key that only claims a provider, and a grant that its connection did not sign", async () => {
  const ownLine = await generateKeyLine();
  const [own, { realm }] = [await parse(ownLine), host.client.attestation];
  expect(await codeOf(connectWith(generateFurtherKeyLine(host.client.provider, "x", false)))).toBe("UNAUTHORIZED");

  const further = await parse(await generateFurtherKeyLine(own.provider, "x", true));
  const grants = [
    await grantKey(further, further, realm),
    await grantKey(own, further, "another realm"),
    { ...(await grantKey(own, further, realm)), isDeployOnly: false },
  ];
  const raw = await rawChannelAs(host, ownLine);
  for (const value of grants) {
    raw.send(3, { case: "createKey", value });
    expect(await raw.nextFailure()).toEqual({ id: 3, code: "UNAUTHORIZED" });
  }
  raw.socket.destroy();
});

it("has a client accept a further key's signature only with a chain from the provider's first key", async () => {
  const first = await parse(await generateKeyLine());
  const further = async (isDeployOnly: boolean) =>
    parse(await generateFurtherKeyLine(first.provider, "x", isDeployOnly));
  const [full, ci, signer] = [await further(false), await further(true), await further(true)];
  const id = parseFunctionId("who", first.provider);
  const signature = await signer.sign(transcript("tfaas/1 function", "realm", id.text, await sha256(who.manifest)));
  const open = async (...grants: ReturnType<typeof grantKey>[]) => {
    const fields = {
      manifest: who.manifest,
      signature,
      publicKey: signer.publicKey,
      keyChain: await Promise.all(grants),
    };
    return openManifest(create(SignedManifestSchema, fields), id, "realm");
  };
  expect(await open(grantKey(first, full, "realm"), grantKey(full, signer, "realm"))).toMatchObject({ id: id.text });
  const forgeries = [
    [],
    [grantKey(full, signer, "realm")],
    [grantKey(first, full, "realm")],
    [grantKey(first, signer, "another realm")],
    [grantKey(first, ci, "realm"), grantKey(ci, signer, "realm")],
  ];
  for (const grants of forgeries) expect(await codeOf(open(...grants))).toBe("INTEGRITY");
});

it("keeps a revoked key's functions, and all keys and tokens, through a restore", async () => {
  const { sandbox, client } = host;
  const spareLine = await client.createKey("spare");
  const ciLine = (await sandbox.tfaas(["key", "create", "ci", "--deploy-only"], { env: { TFAAS_KEY: spareLine } }))
    .stdout;
  expect(ciLine).toMatch(/^tfaas-key-1\.\S+\n$/);
  const env = { TFAAS_KEY: ciLine };
  const [deployed, whoami] = await Promise.all([
    sandbox.json(["deploy", "who.ts"], { env }),
    sandbox.json(["whoami"], { env }),
  ]);
  expect(whoami.value).toMatchObject({ provider: client.provider, label: "ci", deployOnly: true });
  expect((await sandbox.tfaas(["key", "revoke", "spare"])).stderr).toContain('still work: "ci"');
  await client.revokeKey("ci");
  const keptLine = await client.createKey("kept");
  const { token } = await client.createToken("who");

  const backup = join(sandbox.root, "backup");
  backUpHost(sandbox.dataDir, backup);
  await restoreHost(sandbox.dataDir, backup);
  const holder = await host.connect({ token });
  expect((await holder.describe("who")).hash).toBe(deployed.value.functions[0].hash);
  expect(await holder.call("who")).toMatchObject({ kind: "token" });
  expect(await labelsOf(await connectWith(keptLine))).toEqual(["first", "kept"]);
  for (const line of [spareLine, ciLine]) expect(await codeOf(connectWith(line))).toBe("UNAUTHORIZED");
});
