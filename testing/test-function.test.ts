import { testFunction } from "./test-function.js";

it("keeps its pin when it is given an undefined hash", async () => {
  const client = {
    function: () => undefined,
    logs: () => [],
    fetch: jest.fn(async () => new Response()),
    scheduled: jest.fn(),
  };
  const run = await testFunction(client, { name: "app", hash: "own" }, { explain: (call) => call() });
  await run.fetch("/", { method: "PUT", hash: undefined });
  await run.scheduled({ hash: undefined });
  expect(client.fetch).toHaveBeenCalledWith("app", "/", { method: "PUT", hash: "own" });
  expect(client.scheduled).toHaveBeenCalledWith("app", { hash: "own" });
});
