// What runs before and after a call's reply: ctx.signal, ctx.waitUntil and timers.
import { setTimeout as sleep } from "node:timers/promises";
import { failureOf } from "./support/failure.js";
import { renamed, useHost } from "./support/host.js";
import { JOURNAL, journalOf } from "./support/journal.js";
import { collect } from "./support/streams.js";

const HANDLER = `${JOURNAL}
  async function* tick(notes) {
    try {
      for (;;) yield await sleep(20);
    } finally {
      notes.wasClosed = true;
    }
  }
  export default async function ({ notesOf: asked, id, action }, ctx) {
    if (asked) return { ...notesOf(asked) };
    const notes = notesOf(id);
    ctx.signal.addEventListener("abort", () => (notes.abortedBy = ctx.signal.reason.name));
    const count = async (limit) => { for (notes.count = 0; notes.count < limit; notes.count++) await sleep(5); };
    if (action === "hang") await new Promise(() => (notes.isHanging = true));
    if (action === "tick") return tick(notes);
    if (action === "count") void count(20);
    if (action === "count in waitUntil") ctx.waitUntil(count(20));
    if (action === "count for ever in waitUntil") ctx.waitUntil(count(Infinity));
    if (action === "add to waitUntil") ctx.waitUntil(sleep(5).then(() => ctx.waitUntil(count(20))));
    if (action === "reject in waitUntil") [Promise.reject(new Error("late")), count(20)].forEach((p) => ctx.waitUntil(p));
    return notes.count ?? null;
  }`;
const host = useHost({ "hasty.ts": `export const config = { timeoutMs: 400 };${HANDLER}` });

// An instance each, since one call in flight keeps the timers of all the others running.
const NAMES = ["left", "lost", "done", "idle", "waiting", "adding", "rejecting"];
beforeAll(async () => {
  const built = await host.build("patient.ts", HANDLER);
  await host.client.deploy(NAMES.map((name) => renamed(built, name)));
});

describe("ctx.signal", () => {
  it("aborts when the caller gives up", async () => {
    const journal = journalOf(host, "left");
    const controller = new AbortController();
    const failure = failureOf(host.client.call("left", { id: journal.id, action: "hang" }, controller));
    expect(await journal.once("isHanging")).not.toHaveProperty("abortedBy");
    controller.abort();
    await failure;
    expect(await journal.once("abortedBy")).toMatchObject({ abortedBy: "AbortError" });
  });

  it("aborts when the caller's connection ends", async () => {
    const journal = journalOf(host, "lost");
    const client = await host.connect();
    const failure = failureOf(client.call("lost", { id: journal.id, action: "hang" }));
    await journal.once("isHanging");
    await Promise.all([client.close(), failure]);
    expect(await journal.once("abortedBy")).toMatchObject({ abortedBy: "AbortError" });
  });

  it("aborts when time runs out", async () => {
    const journal = journalOf(host, "hasty");
    expect((await failureOf(host.client.call("hasty", { id: journal.id, action: "hang" }))).code).toBe("TIMEOUT");
    expect(await journal.once("abortedBy")).toMatchObject({ abortedBy: "TimeoutError" });
  });

  it("does not abort for a call that ends well", async () => {
    const journal = journalOf(host, "done");
    await host.client.call("done", { id: journal.id });
    expect(await journal.read()).toEqual({});
  });
});

describe("timeoutMs", () => {
  it("covers a whole stream, however lively", async () => {
    const journal = journalOf(host, "hasty");
    const seen: unknown[] = [];
    const error = await failureOf(collect(host.client.stream("hasty", { id: journal.id, action: "tick" }), seen));
    expect(error).toMatchObject({ code: "TIMEOUT", mayHaveRun: true });
    expect(seen.length).toBeGreaterThan(0);
    expect(await journal.once("abortedBy")).toMatchObject({ abortedBy: "TimeoutError" });
  });

  it("covers work in waitUntil", async () => {
    const journal = journalOf(host, "hasty");
    await host.client.call("hasty", { id: journal.id, action: "count for ever in waitUntil" });
    await sleep(700);
    const stopped = (await journal.read())["count"] as number;
    await sleep(300);
    expect(stopped).toBeGreaterThan(2);
    // Each look is a call, and so may let one timer run.
    expect((await journal.read())["count"]).toBeLessThanOrEqual(stopped + 2);
  });
});

describe("after the reply", () => {
  async function countAfterReply(name: string, action: string): Promise<unknown> {
    const journal = journalOf(host, name);
    expect((await host.client.call(name, { id: journal.id, action })) ?? 0).toBe(0);
    await sleep(1_000);
    return (await journal.read())["count"];
  }

  it("timers run only for waitUntil, which may be added to, and outlives one promise's rejection", async () => {
    const [idle, ...waited] = await Promise.all([
      countAfterReply("idle", "count"),
      countAfterReply("waiting", "count in waitUntil"),
      countAfterReply("adding", "add to waitUntil"),
      countAfterReply("rejecting", "reject in waitUntil"),
    ]);
    expect(idle).toBeLessThanOrEqual(2);
    expect(waited).toEqual([20, 20, 20]);
  });
});
