import { join } from "node:path";
import { failureOf } from "./support/failure.js";
import { useHost } from "./support/host.js";

const steps = Array.from({ length: 600 }, (_, step) => `(sum) => sum + ${step}`);
const largeSource = (config = {}) => `export const config = ${JSON.stringify(config)};
let calls = 0;
const steps = [${steps.join()}];
export default (fails) => {
  if (fails) throw new Error("as asked");
  return { total: steps.reduce((sum, step) => step(sum), 0), calls: ++calls };
};`;
const FIRST_ANSWER = { total: 179_700, calls: 1 };

const host = useHost();

/** Stops the host, runs SQL on its store, starts it again, and gives the first column of the rows. */
async function sqlBetweenRuns(statement: string): Promise<string[]> {
  await host.stop();
  const script = `import sqlite3, sys
with sqlite3.connect(sys.argv[1]) as store:
    for row in store.execute(sys.argv[2]): print(row[0])`;
  const store = join(host.sandbox.dataDir, "store.sqlite");
  const outcome = await host.sandbox.run("python3", ["-c", script, store, statement]);
  expect(outcome).toMatchObject({ status: 0 });
  await host.start();
  return outcome.stdout.split("\n").filter(Boolean);
}

it("compiles a large bundle once for all runs of the enclave, and again only if the host spoils its cache", async () => {
  await host.deploy({ "large.js": largeSource() });
  const before = await sqlBetweenRuns("SELECT hex(name) FROM records");
  expect(await host.client.call("large")).toEqual(FIRST_ANSWER);
  // The function's log adds short records.
  const isNew = `length(value) > 10000 AND hex(name) NOT IN ('${before.join("', '")}')`;
  // Each write has a salt of its own.
  const readCache = () => sqlBetweenRuns(`SELECT hex(substr(value, 1, 64)) FROM records WHERE ${isNew}`);
  const written = await readCache();
  expect(written).toHaveLength(1);

  expect(await host.client.call("large")).toEqual(FIRST_ANSWER);
  expect((await failureOf(host.client.call("large", true))).stack).toContain("large.js:5");
  expect(await readCache()).toEqual(written);

  const spoilt = "CAST(substr(value, 1, 999) || zeroblob(64) || substr(value, 1064) AS BLOB)";
  await sqlBetweenRuns(`UPDATE records SET value = ${spoilt} WHERE ${isNew}`);
  expect(await host.client.call("large")).toEqual(FIRST_ANSWER);
  const rewritten = await readCache();
  expect(rewritten).toHaveLength(1);
  expect(rewritten).not.toEqual(written);
});

it("carries no state from one fresh context to the next", async () => {
  await host.deploy({ "fresh.js": largeSource({ freshContext: true }) });
  for (let call = 0; call < 3; call++) expect(await host.client.call("fresh")).toEqual(FIRST_ANSWER);
});
