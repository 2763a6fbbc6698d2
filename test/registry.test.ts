import { failureOf } from "./support/failure.js";
import { ECHO, renamed, useHost } from "./support/host.js";

const host = useHost();

it("deploys the hash that the bundler gave, replaces it, and deletes it", async () => {
  const first = await host.build("versioned.ts", "export default () => 1;");
  const id = `${host.client.provider}/versioned`;
  const deployment = { name: "versioned", id, hash: first.hash, url: `https://${host.status.address}/${id}` };
  expect(await host.client.deploy([first])).toEqual([deployment]);
  expect(await host.client.list()).toEqual([{ ...deployment, public: false, deployedAt: expect.any(String) }]);
  expect(await host.client.call("versioned", null, { hash: first.hash })).toBe(1);

  await host.deploy({ "versioned.ts": "export default () => 2;" });
  expect(await host.client.call("versioned")).toBe(2);
  const stale = await failureOf(host.client.call("versioned", null, { hash: first.hash }));
  expect(stale).toMatchObject({ code: "FUNCTION_CHANGED", mayHaveRun: false });

  await host.client.delete("versioned");
  expect((await failureOf(host.client.call("versioned"))).code).toBe("NOT_FOUND");
  expect(await host.client.list()).toEqual([]);
});

it("deploys none of a batch in which one bundle's code is not its manifest's", async () => {
  const [good, bad] = [await host.build("good.ts", ECHO), await host.build("bad.ts", ECHO)];
  const error = await failureOf(host.client.deploy([good, { ...bad, code: Buffer.from("module.exports = () => 0") }]));
  expect(error.code).toBe("BAD_INPUT");
  expect((await failureOf(host.client.call("good"))).code).toBe("NOT_FOUND");
});

it("refuses a manifest with a field that it does not know", async () => {
  const built = await host.build("future.ts", ECHO);
  const manifest = Buffer.concat([built.manifest, Buffer.of(0xf8, 0x07, 1)]);
  expect((await failureOf(host.client.deploy([{ ...built, manifest }]))).code).toBe("BAD_INPUT");
});

it("lists more functions than fit a page, each once and in order", async () => {
  const client = await host.connectAsStranger();
  const built = await host.build("template.ts", ECHO);
  const names = Array.from({ length: 1_100 }, (_, index) => `f-${(index * 7) % 1_100}`);
  for (let start = 0; start < names.length; start += 100) {
    await client.deploy(names.slice(start, start + 100).map((name) => renamed(built, name)));
  }
  expect((await client.list()).map(({ name }) => name)).toEqual(names.sort());
  expect(await client.call("f-1099", "last")).toBe("last");
});
