import { randomBytes } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { failureOf } from "./support/failure.js";
import { useHost } from "./support/host.js";
import { jsonOf, post } from "./support/https.js";
import { recordingRelay } from "./support/loopback.js";
import { mappingsOf, searchMemory } from "./support/processes.js";
import { rowTagged, usageOf } from "./support/usage.js";

const host = useHost();
const marker = () => `m${randomBytes(12).toString("hex")}`;
const markers = {
  name: marker(),
  source: marker(),
  variable: marker(),
  secret: marker(),
  secretName: marker(),
  input: marker(),
  output: "",
};
// The function makes its output, so that marker is in neither its source nor its input.
markers.output = [...markers.input].reverse().join("");

const names = Object.keys(markers);
const needles = Object.values(markers).flatMap((text) => [Buffer.from(text), Buffer.from(text, "utf16le")]);
const namesOf = (indexes: Iterable<number>) => [...new Set([...indexes].map((index) => names[index >> 1]))].sort();
const markersIn = (bytes: Buffer) => namesOf(needles.flatMap((needle, index) => (bytes.includes(needle) ? index : [])));
const ringsOf = (pid: number) => mappingsOf(pid).filter(({ name }) => name.includes("tfaas-rings"));
let relay: Awaited<ReturnType<typeof recordingRelay>>;

beforeAll(async () => {
  relay = await recordingRelay(host.port);
  const client = await host.connect({ host: relay.address });
  await client.secrets.set({ [markers.secretName]: markers.secret });
  const source = `
    export const config = { public: true, secrets: ["${markers.secretName}"], vars: { SETTING: "${markers.variable}" } };
    const kept: string[] = ["${markers.source}"];
    export default function ({ text, fail }: { text: string; fail?: boolean }) {
      const output = [...text].reverse().join("");
      kept.push(text, output);
      globalThis.console?.log(kept);
      if (fail) throw new Error(kept.join());
      return output;
    }`;
  const [{ url }] = await client.deploy([await host.build(`${markers.name}.ts`, source)]);

  const input = { text: markers.input };
  expect(await client.call(markers.name, input)).toBe(markers.output);
  expect((await failureOf(client.call(markers.name, { ...input, fail: true }))).message).toContain(markers.source);
  expect(jsonOf(await post(url, JSON.stringify(input), { ca: client.attestation.caCertificate }))).toBe(markers.output);

  const chain = `
    export const config = { record: true, calls: ["${markers.name}"] };
    export default (input, ctx) => (ctx.tag(input.text), ctx.call("${markers.name}", input));`;
  await client.deploy([await host.build("chain.ts", chain)]);
  expect((await client.callWithReceipt("chain", input)).output).toBe(markers.output);
  // Reading them stores the record and the usage report.
  expect(markersIn(Buffer.from((await client.recording("chain")).bytes))).toEqual(["input", "name", "output"]);
  rowTagged(await usageOf(host), markers.input);
});
afterAll(() => relay.close());

it("finds every marker in the enclave's memory, so the search works", () => {
  const { enclave } = host.status.pids;
  expect(namesOf(searchMemory(enclave, mappingsOf(enclave), needles))).toEqual([...names].sort());
});

it("finds none in the host's memory", () => {
  const pid = host.status.pids.host;
  expect(searchMemory(pid, mappingsOf(pid), [Buffer.from(host.sandbox.dataDir)]).size).toBe(1);
  expect(namesOf(searchMemory(pid, mappingsOf(pid), needles))).toEqual([]);
});

it("finds none in the rings, which do hold the ciphertext of the wire", () => {
  for (const pid of Object.values(host.status.pids)) {
    expect(searchMemory(pid, ringsOf(pid), [relay.received().subarray(-16)]).size).toBe(1);
    expect(namesOf(searchMemory(pid, ringsOf(pid), needles))).toEqual([]);
  }
});

it("finds none on the wire", () => {
  expect(relay.sent().length).toBeGreaterThan(1_000);
  expect(markersIn(Buffer.concat([relay.sent(), relay.received()]))).toEqual([]);
});

it("finds none in the data folder or the log, while the host runs and after it stops", async () => {
  const { dataDir } = host.sandbox;
  for (const step of [() => undefined, () => host.stop()]) {
    await step();
    const files = readdirSync(dataDir, { withFileTypes: true }).flatMap((entry) => (entry.isFile() ? entry.name : []));
    files.push(join("usage", host.client.provider, "1.report"));
    expect(files).toEqual(expect.arrayContaining(["store.sqlite", "realm.sealed", "host.log"]));
    for (const file of files) expect([file, markersIn(readFileSync(join(dataDir, file)))]).toEqual([file, []]);
  }
});
