import { connect, type Client } from "../sdk/index.js";
import { startEmulator } from "../testing/index.js";
import { ECHO, useHost } from "./support/host.js";
import { HostileHost } from "./support/hostile-host.js";
import { until } from "./support/until.js";

const JOB = `
  export const config = { public: true, vars: { A: "a" }, crons: ["0 0 29 feb *", "0 0 28 feb *"] };
  const runs = [];
  export default {
    fetch: () => Response.json(runs.splice(0)),
    async scheduled({ cron, scheduledTime, type }, env, ctx) {
      if (cron === "throw") throw new Error("no report");
      const later = new Promise((resolve) => setTimeout(resolve, 5));
      if (cron === "reject") return ctx.waitUntil(later.then(() => Promise.reject(new Error("too late"))));
      ctx.waitUntil(later.then(() => runs.push({ cron, scheduledTime, type, env, caller: ctx.caller })));
    },
  };`;
const MINUTELY = `
  export const config = { crons: ["* * * * *"] };
  export function scheduled({ cron, scheduledTime }, env, { caller }) {
    console.log(JSON.stringify({ cron, scheduledTime, caller }));
  }`;

const host = useHost({ "job.js": JOB, "echo.ts": ECHO, "minutely.js": MINUTELY });

describe("a run by hand", () => {
  it("gets the first cron, env and the caller, and ends with what it waits for", async () => {
    await host.client.scheduled("job", { scheduledTime: new Date(60_000) });
    const caller = { kind: "cron", id: host.client.provider, label: "first" };
    expect(await host.client.call("job")).toEqual([
      { cron: "0 0 29 feb *", scheduledTime: 60_000, type: "scheduled", env: { A: "a" }, caller },
    ]);
  });

  it("starts from the command", async () => {
    const outcome = await host.sandbox.json(["invoke", "job", "--scheduled", "--cron", "0 0 28 feb *"]);
    expect(outcome).toMatchObject({ status: 0, value: null });
    expect(await host.client.call("job")).toMatchObject([{ cron: "0 0 28 feb *" }]);
    expect((await host.sandbox.tfaas(["invoke", "job", "--scheduled", "--data", "1"])).status).toBe(2);
  });

  it.each([
    ["throw", "no report"],
    ["reject", "too late"],
  ])("tells its owner of a %s", async (cron, message) => {
    await expect(host.client.scheduled("job", { cron })).rejects.toMatchObject({
      code: "FUNCTION_ERROR",
      message: expect.stringContaining(message),
    });
  });

  it("is refused to strangers, tokens and deploy-only keys, though the function is public", async () => {
    const { token } = await host.client.createToken("job");
    const key = await host.client.createKey("ci", { deployOnly: true });
    for (const other of [await host.connectAsStranger(), await host.connect({ token }), await host.connect({ key })]) {
      const running = other.scheduled(`${host.client.provider}/job`, { cron: "x", hash: "any" });
      await expect(running).rejects.toMatchObject({ code: "UNAUTHORIZED" });
    }
    expect(await host.client.call("job")).toEqual([]);
  });

  it("says which handler a function lacks", async () => {
    await expect(host.client.scheduled("echo")).rejects.toThrow(/has no `scheduled` handler/);
    await expect(host.client.call("minutely")).rejects.toThrow(/only runs on a schedule/);
  });

  it("works in the emulator", async () => {
    const emulator = await startEmulator();
    try {
      const run = await emulator.deploy(host.sandbox.write("minutely.js", MINUTELY));
      await run.scheduled({ scheduledTime: 5 });
      expect((await run.logs()).map(({ message }) => JSON.parse(message))).toMatchObject([{ scheduledTime: 5 }]);
    } finally {
      await emulator.stop();
    }
  });
});

it("runs a function that was never called at each due time, and none of those again after a restart", async () => {
  const clocked = new HostileHost(`${host.sandbox.dataDir}-clocked`, 1);
  let client: Client | undefined;
  const readRuns = async () => {
    const runs: { scheduledTime: number }[] = [];
    for await (const { message } of client!.logs("minutely")) {
      // A run that is under way when the clock skips times out.
      if (!message.includes("did not answer within")) runs.push(JSON.parse(message));
    }
    return runs;
  };
  const skipToRun = async (count: number) => {
    // A request makes the enclave read its clock, and a call wakes its watchdog.
    await until(async () => {
      await clocked.skipMinutes(1);
      await client!.call("echo");
      return (await readRuns()).length >= count;
    });
  };
  try {
    client = await connect({ host: await clocked.address(), insecureEmulated: true });
    await client.deploy([await host.build("minutely.js", MINUTELY), await host.build("echo.ts", ECHO)]);
    await skipToRun(2);
    // The new run's clock is back at the present, so it passes the same due times again.
    await clocked.turnHonest();
    await client.list();
    await skipToRun((await readRuns()).length + 1);

    const runs = await readRuns();
    expect(runs[0]).toEqual({ cron: "* * * * *", scheduledTime: expect.any(Number), caller: { kind: "cron" } });
    const minutes = runs.map(({ scheduledTime }) => scheduledTime / 60_000);
    expect(minutes).toEqual([...new Set(minutes.map(Math.floor))].sort((a, b) => a - b));
  } finally {
    await client?.close();
    await clocked.stop();
  }
});
