import type { Client } from "../sdk/index.js";
import { failureOf } from "./support/failure.js";
import { COUNTER, PUBLIC_ECHO, useHost } from "./support/host.js";

const host = useHost({
  "counter.ts": COUNTER,
  "open.ts": PUBLIC_ECHO,
  "thrower.ts": 'export const config = { public: true };\nexport default () => { throw new Error("trade secret"); };',
});
const idOf = (name: string) => `${host.client.provider}/${name}`;
let stranger: Client;
beforeAll(async () => (stranger = await host.connectAsStranger()));

it("keeps a function private by default, and does not run it for a stranger", async () => {
  expect(await failureOf(stranger.call(idOf("counter")))).toMatchObject({ code: "UNAUTHORIZED", mayHaveRun: false });
  expect(await host.client.call(idOf("counter"))).toBe(1);
});

it("does not let a stranger tell a private function from a missing one", async () => {
  const probes = [
    (id: string) => stranger.call(id),
    (id: string) => stranger.call(id, null, { hash: `sha256:${"0".repeat(64)}` }),
    (id: string) => stranger.describe(id),
  ];
  for (const probe of probes) {
    const answer = async (name: string) => {
      const { code, message, requestId = "none" } = await failureOf(probe(idOf(name)));
      return [code, message.replaceAll(name, "").replaceAll(requestId, "")];
    };
    expect(await answer("counter")).toEqual(await answer("missing"));
    expect(await answer("counter")).toContain("UNAUTHORIZED");
  }
});

it("tells the owner that a function is missing", async () => {
  for (const request of [() => host.client.call("missing"), () => host.client.delete("missing")]) {
    expect(await failureOf(request())).toMatchObject({ code: "NOT_FOUND", mayHaveRun: false });
  }
});

it("lets anyone call and describe a public function", async () => {
  const { hash, manifest } = await stranger.describe(idOf("open"));
  expect(manifest).toMatchObject({ public: true, memoryMb: 128, cpuMs: 10_000, timeoutMs: 30_000 });
  expect(await stranger.call(idOf("open"), "hello", { hash })).toBe("hello");
});

it("shows a stranger only the request id of an error", async () => {
  const error = await failureOf(stranger.call(idOf("thrower")));
  expect(error).toMatchObject({ code: "FUNCTION_ERROR", requestId: expect.stringMatching(/./) });
  expect(error.message).not.toMatch(/trade secret|thrower\.ts|tfaas:bundle/);
});

it("gives each provider names of its own", async () => {
  expect(await stranger.list()).toEqual([]);
  await stranger.deploy([await host.build("theirs/open.ts", 'export default () => "theirs";')]);
  expect([await stranger.call("open", "mine"), await host.client.call("open", "mine")]).toEqual(["theirs", "mine"]);
  await stranger.delete("open");
  expect(await host.client.call("open", "still mine")).toBe("still mine");
});
