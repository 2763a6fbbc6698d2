// Who can read a record, and that nobody can change one unnoticed.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fromBinary, toBinary } from "@bufbuild/protobuf";
import { RecordingEntrySchema, RecordingHeadSchema, RecordingSchema } from "../generated/tfaas/replay_pb.js";
import { loadRecording, verifyReceipt } from "../sdk/index.js";
import { parseFile } from "../sdk/recording/recording.js";
import { replay, startEmulator } from "../testing/index.js";
import { digestOf } from "../testing/replay/digest.js";
import { failureOf } from "./support/failure.js";
import { ECHO, useHost } from "./support/host.js";
import { rowTagged, usageOf } from "./support/usage.js";

const RECORDED = `export const config = { record: true, public: true };\n${ECHO}`;
const INPUT = "an input for the owner's eyes";
const host = useHost({ "echo.ts": RECORDED, "plain.ts": ECHO });

beforeAll(async () => {
  for (const number of [1, 2, 3]) await host.client.call("echo", `${INPUT} ${number}`);
});

it("shows callers that a function records, and keeps no record of one that does not", async () => {
  const { manifest } = await (await host.connectAsStranger()).describe(`${host.client.provider}/echo`);
  expect(manifest).toMatchObject({ record: true, freshContext: true });
  await host.client.call("plain", 1);
  expect(await failureOf(host.client.recording("plain"))).toMatchObject({
    code: "NOT_FOUND",
    message: expect.stringContaining("record: true"),
  });
});

it("gives the record to its owner, and not to the operator, a stranger or a deploy-only key", async () => {
  expect(Buffer.from((await host.client.recording("echo")).bytes).includes(INPUT)).toBe(true);
  const { dataDir } = host.sandbox;
  const stored = readdirSync(dataDir).filter((name) => name.startsWith("store.sqlite"));
  expect(stored.map((name) => readFileSync(join(dataDir, name)).includes(INPUT))).toEqual(stored.map(() => false));

  const stranger = await host.connectAsStranger();
  expect(await failureOf(stranger.recording("echo"))).toMatchObject({ code: "NOT_FOUND" });
  const deployer = await host.connect({ key: await host.client.createKey("ci", { deployOnly: true }) });
  expect(await failureOf(deployer.recording("echo"))).toMatchObject({ code: "UNAUTHORIZED" });
});

it("keeps the last calls when the enclave is replaced, and forgets all with the function", async () => {
  await host.deploy({ "brief.ts": RECORDED });
  await host.client.call("brief", 1);
  await host.replaceEnclave();
  await host.client.call("brief", 2);
  expect(await replay(await host.client.recording("brief"))).toMatchObject({ same: 2 });
  await host.client.delete("brief");
  await host.deploy({ "brief.ts": RECORDED });
  expect(await host.client.recording("brief")).toMatchObject({ calls: [], trimmed: 0 });
});

it("names the argument that is a path, a promise or unset, in place of what it should be", async () => {
  const recording = await host.client.recording("echo");
  for (const [attempt, message] of [
    [() => loadRecording("calls.record"), "Read its file"],
    [() => replay(recording.bytes), "replay() takes"],
    [() => replay(recording, { code: "echo.ts" }), "await bundle"],
    [() => replay(recording, { secrets: { KEY: undefined } }), "The secret KEY"],
  ]) {
    expect(await failureOf(attempt())).toMatchObject({ code: "BAD_INPUT", message: expect.stringContaining(message) });
  }
});

it("records a call that has a receipt, a tag and a hop, and its replay gives the output that was signed", async () => {
  const source = `
    export const config = { record: true, calls: ["plain"] };
    export default async function (input, ctx) {
      ctx.tag("signed");
      const receiptSalt = Buffer.from(crypto.getRandomValues(new Uint8Array(32))).toString("hex");
      return { receiptSalt, echoed: await ctx.call("plain", input, { receiptSalt }) };
    }`;
  await host.deploy({ "signed.ts": source });
  const { receipt } = await host.client.callWithReceipt("signed", 7);
  const { calls } = await replay(await host.client.recording("signed"), { requestId: receipt.requestId });
  const { output } = calls[0].recorded;
  const hops = [{ index: 0, salt: output.receiptSalt, input: 7, output: 7 }];
  expect(await verifyReceipt(receipt, { input: 7, output, hops })).toMatchObject({ hash: calls[0].hash });
  expect(rowTagged(await usageOf(host), "signed").calls).toBe(1);
});

describe("a saved record", () => {
  /** As a forger would, who knows the format. */
  function relink(file) {
    const head = fromBinary(RecordingHeadSchema, file.head);
    head.lastSha256 = new Uint8Array();
    file.entries = file.entries.map((bytes) => {
      const entry = { ...fromBinary(RecordingEntrySchema, bytes), previousSha256: head.lastSha256 };
      const linked = toBinary(RecordingEntrySchema, entry);
      head.lastSha256 = digestOf(linked);
      return linked;
    });
    file.head = toBinary(RecordingHeadSchema, { ...head, end: BigInt(file.entries.length) });
  }
  const edit = (file) => (file.entries[1][Buffer.from(file.entries[1]).indexOf(INPUT)] ^= 1);

  async function loadChanged(change) {
    const { bytes } = await host.client.recording("echo");
    const file = parseFile(bytes);
    change(file);
    return loadRecording(Buffer.concat([Buffer.from("tfaas-record\n"), toBinary(RecordingSchema, file)]));
  }

  it("loads as it was", async () => {
    expect((await loadChanged(relink)).calls).toHaveLength(3);
  });

  it.each([
    ["an edited call", edit, /changed or reordered at entry 2/],
    ["calls in another order", (file) => file.entries.reverse(), /changed or reordered/],
    ["no last call", (file) => file.entries.pop(), /has 2 entries, but the enclave kept 3/],
    ["no first call", (file) => file.entries.shift(), /has 2 entries/],
    ["an edited call, and new hashes", (file) => [edit(file), relink(file)], /not what the enclave signed/],
    ["no last call, and new hashes", (file) => [file.entries.pop(), relink(file)], /not what the enclave signed/],
    ["other code", (file) => (file.bundles[0].code[0] ^= 1), /other code/],
    ["no code", (file) => file.bundles.pop(), /does not have the code/],
  ])("is refused with %s", async (_, change, message) => {
    expect(await failureOf(loadChanged(change))).toMatchObject({
      code: "INTEGRITY",
      message: expect.stringMatching(message),
    });
  });

  it("is refused when it is cut short anywhere", async () => {
    const { bytes } = await host.client.recording("echo");
    for (let length = 20; length < bytes.length; length += 499) {
      expect(await failureOf(loadRecording(bytes.subarray(0, length)))).toMatchObject({ code: "INTEGRITY" });
    }
  });

  it("is refused if a host that is not trusted has signed it", async () => {
    const emulator = await startEmulator();
    try {
      await emulator.client.deploy([await host.build("echo.ts", RECORDED)]);
      const { bytes } = await emulator.client.recording("echo");
      expect(await failureOf(loadRecording(bytes))).toMatchObject({ code: "ATTESTATION_FAILED" });
    } finally {
      await emulator.stop();
    }
  });
});

describe("a client that supplies a call's events", () => {
  const steer = (client, id, events = []) => client.steer(id, ReadableStream.from(events)).next();

  it("is refused by a host that serves, even as the owner", async () => {
    expect(await failureOf(steer(host.client, "echo"))).toMatchObject({ code: "UNAUTHORIZED", mayHaveRun: false });
  });

  it("is admitted by an emulator only as the owner, and cannot break it", async () => {
    const emulator = await startEmulator();
    try {
      const [{ id }] = await emulator.client.deploy([await host.build("echo.ts", RECORDED)]);
      const stranger = await host.connect({ host: emulator.client.host, insecureEmulated: true });
      expect(await failureOf(steer(stranger, id))).toMatchObject({ code: "UNAUTHORIZED" });
      expect(await steer(emulator.client, id)).toMatchObject({ done: true });
      for (const event of [Uint8Array.of(255), Uint8Array.of(8, 99), new Uint8Array(3 << 20)]) {
        expect(await failureOf(steer(emulator.client, id, [event]))).toMatchObject({ code: "BAD_INPUT" });
      }
      expect(await emulator.client.call("echo", 1)).toBe(1);
    } finally {
      await emulator.stop();
    }
  });
});
