// Usage reports, between a provider and an operator who wants to be paid more.
import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fromBinary, toBinary } from "@bufbuild/protobuf";
import { SignedUsageReportSchema, UsageReportSchema, type UsageReport } from "../generated/tfaas/usage_pb.js";
import { findPastTrust } from "../sdk/past-trust.js";
import { transcript } from "../sdk/protocol/crypto.js";
import { generateKeyLine, parseKeyLine } from "../sdk/protocol/provider-key.js";
import { checkUsageFolder } from "../sdk/usage/folder.js";
import { sumUsage } from "../sdk/usage/totals.js";
import { useHost } from "./support/host.js";
import { until } from "./support/until.js";
import { rowTagged, usageOf } from "./support/usage.js";

const host = useHost({
  "underwriter.ts": `
    export default async function ({ tag, ms }, ctx) {
      if (tag) ctx.tag(tag);
      if (ms) await new Promise((resolve) => setTimeout(resolve, ms));
    }`,
});
const folder = () => join(host.sandbox.dataDir, "usage", host.client.provider);
const fileOf = (sequence: number) => join(folder(), `${sequence}.report`);
const call = (tag?: string, ms?: number) => host.client.call("underwriter", { tag, ms, income: "confidential" });

/** Runs `check` while the operator has changed the files. */
async function tampered<T>(change: () => unknown, check: () => Promise<T>): Promise<T> {
  const copy = join(host.sandbox.root, "kept");
  cpSync(folder(), copy, { recursive: true });
  try {
    await change();
    return await check();
  } finally {
    rmSync(folder(), { recursive: true });
    cpSync(copy, folder(), { recursive: true });
    rmSync(copy, { recursive: true });
  }
}

function rewrite(sequence: number, edit: (report: UsageReport) => void) {
  const signed = fromBinary(SignedUsageReportSchema, readFileSync(fileOf(sequence)));
  const report = fromBinary(UsageReportSchema, signed.report);
  edit(report);
  return { ...signed, report: toBinary(UsageReportSchema, report) };
}

const inflate = (report: UsageReport) => report.rows.forEach((row) => (row.calls *= 10n));
let earlierDraft: Buffer;

// At least three reports, as each run of the enclave begins one.
beforeAll(async () => {
  await call("acme");
  await usageOf(host);
  earlierDraft = readFileSync(fileOf(1));
  for (let run = 0; run < 2; run++) {
    await call("acme");
    await host.stop();
    await host.start();
  }
  await Promise.all([call("acme"), call(), call('=HYPERLINK("x")\n\x1b[2J')]);
});

describe("a provider", () => {
  it("gets sums by function and tag over all runs, with what rests on the operator's clock labelled", async () => {
    const { value, status } = await host.sandbox.json(["usage"]);
    expect(status).toBe(0);
    expect(value).toMatchObject({ mode: "emulated", flaws: [], operatorsWord: expect.arrayContaining(["computeMs"]) });
    expect(value.rows).toMatchObject([
      { function: "underwriter", tag: null, calls: 1 },
      { tag: '=HYPERLINK("x")\n\x1b[2J', calls: 1 },
      { tag: "acme", calls: 4 },
    ]);
  });

  it("gets CSV and a table in which a tag stays text", async () => {
    const [csv, text] = await Promise.all([host.sandbox.tfaas(["usage", "--csv"]), host.sandbox.tfaas(["usage"])]);
    expect(csv.stdout.trim().split("\n")).toHaveLength(4);
    expect(csv.stdout).toContain(`"underwriter","'=HYPERLINK(""x"")\\n\\u001b[2J",false,1,`);
    expect(csv.stderr).toMatch(/A dishonest one can inflate these.*The host is emulated/s);
    expect(text.stdout).toMatch(/underwriter +"acme" +4 /);
    expect(text.stdout).toContain("A dishonest one can inflate these");
    expect(text.stdout).not.toContain("\x1b");
  });

  it("sees nothing of another's", async () => {
    const { value } = await host.sandbox.json(["usage"], { env: { TFAAS_KEY: await generateKeyLine() } });
    expect(value).toMatchObject({ rows: [], reports: 0 });
  });
});

describe("the operator", () => {
  it("gets the same sums, under hashes, and finds no name, tag or input in the files", async () => {
    const { rows } = await usageOf(host);
    const { value } = await host.sandbox.json(["host", "usage"]);
    const hidden = rows.map((row) => ({ ...row, function: row.functionHash, tag: row.tagHash }));
    expect(value.rows).toHaveLength(3);
    expect(value.rows).toEqual(expect.arrayContaining(hidden));
    const files = readdirSync(folder()).map((name) => readFileSync(join(folder(), name), "latin1"));
    expect(files.join("")).not.toMatch(/underwriter|acme|confidential/);
  });

  it("can sum a period, and must name it in whole hours", async () => {
    const chains = await checkUsageFolder(folder(), findPastTrust({}));
    const [past, future] = [new Date("2020-01-01"), new Date("2199-01-01")];
    expect((await sumUsage(chains, { since: past, until: future })).rows).toHaveLength(3);
    expect([await sumUsage(chains, { until: past }), await sumUsage(chains, { since: future })]).toMatchObject([
      { rows: [] },
      { rows: [] },
    ]);
    expect((await host.sandbox.tfaas(["host", "usage", "--since", "2026-12-01T09:30:00Z"])).status).toBe(2);
  });

  it("cannot pass emulated reports to anyone who does not ask for that", async () => {
    const env = { TFAAS_HOME: join(host.sandbox.root, "elsewhere") };
    const refused = await host.sandbox.json(["verify", "usage", folder()], { env });
    expect(refused).toMatchObject({ status: 1, value: { error: { code: "INTEGRITY" } } });
    expect(refused.value.error.message).toContain("--insecure-emulated");
    const accepted = await host.sandbox.json(["verify", "usage", folder(), "--insecure-emulated"], { env });
    expect(accepted).toMatchObject({ status: 0, value: { mode: "emulated", flaws: [] } });
  });
});

describe("a dishonest operator is caught", () => {
  const forge = async () => {
    const key = await parseKeyLine(await generateKeyLine(), "the test");
    const forged = rewrite(2, (report) => {
      inflate(report);
      report.nodeKey = key.publicKey;
    });
    forged.signature = await key.sign(transcript("tfaas/1 usage report", forged.report));
    writeFileSync(fileOf(2), toBinary(SignedUsageReportSchema, forged));
  };

  it.each([
    [
      "editing a report",
      () => writeFileSync(fileOf(2), toBinary(SignedUsageReportSchema, rewrite(2, inflate))),
      /edited/,
    ],
    ["signing one with its own key", forge, /not signed by the enclave/],
    ["removing one", () => rmSync(fileOf(2)), /Report 2 is missing/],
    ["removing the first", () => rmSync(fileOf(1)), /Report 1 is missing/],
    ["repeating one", () => cpSync(fileOf(2), fileOf(9)), /Report 2 comes twice/],
    ["adding an earlier state of one", () => writeFileSync(fileOf(9), earlierDraft), /Report 1 comes twice/],
    ["swapping one for its earlier state", () => writeFileSync(fileOf(1), earlierDraft), /was replaced|is missing/],
    [
      "withholding the running enclave's",
      () => rmSync(fileOf(readdirSync(folder()).length)),
      /latest report is missing/,
    ],
  ])("%s", async (name, change, flaw) => {
    const usage = await tampered(change, () => usageOf(host, name));
    expect(usage.flaws.join("\n")).toMatch(flaw);
    expect(usage.rows.find(({ tag }) => tag === "acme")?.calls ?? 0).toBeLessThanOrEqual(4);
  });

  it("removing the last after a restart, by a client that had seen it", async () => {
    await usageOf(host);
    await host.stop();
    await host.start();
    const last = readdirSync(folder()).length;
    const { flaws } = await tampered(
      () => rmSync(fileOf(last)),
      () => usageOf(host),
    );
    expect(flaws).toEqual([expect.stringContaining(`Report ${last} is missing, or is not as you last saw it`)]);
  });
});

describe("each call counts once", () => {
  it("when the enclave is killed, once its interval has passed", async () => {
    const before = readdirSync(folder()).length;
    await call("crashed");
    await until(() => readdirSync(folder()).includes(`${before + 1}.report`));
    const { enclave } = host.status.pids;
    process.kill(enclave, "SIGKILL");
    await until(() => host.status.pids.enclave !== enclave);
    const usage = await usageOf(host);
    expect([usage.flaws, rowTagged(usage, "crashed").calls]).toEqual([[], 1]);
  });

  it("when an enclave finishes calls while its successor is already reporting", async () => {
    await call("overlap");
    await usageOf(host);
    const slow = call("overlap", 2500);
    await host.replaceEnclave();
    await (await host.connect()).call("underwriter", { tag: "overlap" });
    await usageOf(host);
    await slow;
    await (await host.connect()).call("underwriter", { tag: "overlap" });
    await until(async () => rowTagged(await usageOf(host), "overlap").calls >= 4);
    const usage = await usageOf(host);
    expect([usage.flaws, rowTagged(usage, "overlap").calls]).toEqual([[], 4]);
  });
});
