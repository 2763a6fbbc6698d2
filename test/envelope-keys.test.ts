// A node's envelope key retires by the enclave's clock, which this host puts forward while the client's stands.
import { bundle } from "../bundler/index.js";
import { connect, type Client } from "../sdk/index.js";
import { failureOf } from "./support/failure.js";
import { HostileHost } from "./support/hostile-host.js";
import { overHttp1, startProxy, wholeOf, type Forward, type TestProxy } from "./support/proxy.js";
import { Sandbox } from "./support/sandbox.js";

const KEY_LIFETIME_MINUTES = 5;
// In its state, as an instance that has been idle for minutes is gone.
const COUNTER = `export default (_, { kv }) => kv.increment("calls");`;

let sandbox: Sandbox;
let host: HostileHost;
let forward: Forward;
let proxy: TestProxy;
let client: Client;

beforeAll(async () => {
  sandbox = new Sandbox();
  host = new HostileHost(sandbox.dataDir, 1);
  const counter = await bundle(sandbox.write("count.ts", COUNTER));
  const address = await host.address();
  const owner = await connect({ host: address, insecureEmulated: true });
  await owner.deploy([counter]);
  await owner.close();
  forward = overHttp1(() => Number(address.split(":")[1]));
  proxy = await startProxy(forward);
});
beforeEach(async () => {
  client = await connect({ host: proxy.url, envelopes: true, insecureEmulated: true });
});
afterEach(() => {
  proxy.meddle = undefined;
  return client.close();
});
afterAll(async () => {
  await proxy.close();
  await host.stop();
  await sandbox.dispose();
});

/** Has the proxy do this with each of the next envelopes, and gives a count of all that it has carried since. */
function meddle(count: number, act: Forward): () => number {
  const before = proxy.counts.envelopes;
  const carried = () => proxy.counts.envelopes - before;
  proxy.meddle = (isEnvelope) =>
    isEnvelope && carried() <= count
      ? async (request) => act({ ...request, body: await wholeOf(request.body) })
      : undefined;
  return carried;
}

const deliverAfter =
  (minutes: number): Forward =>
  async (request) => {
    await host.skipMinutes(minutes);
    return forward(request);
  };
const count = () => client.call("count") as Promise<number>;

it("attests and seals a call again when its key has retired, and the call runs once", async () => {
  const before = await count();
  const carried = meddle(1, deliverAfter(KEY_LIFETIME_MINUTES));
  expect(await count()).toBe(before + 1);
  expect(carried()).toBe(2);
});

it("gives up on the third retired key, and knows that the call did not run", async () => {
  const before = await count();
  const carried = meddle(3, deliverAfter(KEY_LIFETIME_MINUTES));
  expect(await failureOf(count())).toMatchObject({ code: "UNAVAILABLE", mayHaveRun: false });
  expect(carried()).toBe(3);
  expect(await count()).toBe(before + 1);
});

it.each([
  ["retired", KEY_LIFETIME_MINUTES, "delivered before"],
  ["erased", 2 * KEY_LIFETIME_MINUTES, "does not have the key"],
])("does not repeat a call that ran, and is replayed once its key is %s", async (_, minutes, words) => {
  const before = await count();
  meddle(1, async (request) => {
    await wholeOf((await forward(request)).body);
    return deliverAfter(minutes)(request);
  });
  expect(await failureOf(count())).toMatchObject({ mayHaveRun: true, message: expect.stringContaining(words) });
  expect(await count()).toBe(before + 2);
});
