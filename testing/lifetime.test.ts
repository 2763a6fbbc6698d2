import { once } from "node:events";
import { mkdirSync, readdirSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { nativeProgram } from "../sdk/host/programs.js";
import { packageRoot } from "../shared/package-root.js";
import { processesUnder } from "../test/support/processes.js";
import { outcomeOf, Sandbox } from "../test/support/sandbox.js";
import { until } from "../test/support/until.js";

const sandbox = new Sandbox();
const temporary = join(sandbox.root, "tmp");
mkdirSync(temporary);
sandbox.write("spin.ts", "export default () => { for (;;); };");
afterAll(() => sandbox.dispose());

const leftovers = () => [...processesUnder(sandbox.root), ...readdirSync(temporary)];

function runScript(body: string) {
  const script = `const { startEmulator } = require(${JSON.stringify(join(packageRoot, "dist/testing"))});
    (async () => { ${body} })();`;
  return sandbox.spawn(process.execPath, ["-e", script], {
    env: { TMPDIR: temporary, NODE_DISABLE_COMPILE_CACHE: "1" },
  });
}

it("leaves nothing when its parent is killed, though a function is spinning", async () => {
  const child = runScript(`const run = await (await startEmulator()).deploy("spin.ts");
    run();
    setTimeout(() => console.log("running"), 100);`);
  await once(child.stdout, "data");
  expect(leftovers()).toHaveLength(5);
  child.kill("SIGKILL");
  await until(() => leftovers().length === 0);
});

it("stops twice, and during a deploy, leaving nothing at once. Without stop(), Node exits all the same", async () => {
  const child = runScript(`const emulator = await startEmulator();
    const deploying = emulator.deploy("spin.ts").catch((error) => error.message);
    await Promise.all([emulator.stop(), emulator.stop()]);
    const { readdirSync, readFileSync } = require("fs");
    const children = readFileSync("/proc/self/task/" + process.pid + "/children", "utf8");
    console.log(JSON.stringify([await deploying, children, readdirSync(process.env.TMPDIR)]));
    await (await startEmulator()).deploy("spin.ts");`);
  const { status, stdout, stderr } = await outcomeOf(child);
  expect([status, stderr]).toEqual([0, ""]);
  expect(JSON.parse(stdout)).toEqual([expect.stringContaining("was stopped"), "", []]);
  await until(() => leftovers().length === 0);
});

it("lets no request out without a mock, and says which one failed", async () => {
  const reached = jest.fn((socket) => socket.destroy());
  const server = createServer().on("connection", reached).listen(0, "127.0.0.1");
  await once(server, "listening");
  const origin = `http://127.0.0.1:${server.address().port}`;
  sandbox.write(
    "out.ts",
    `export const config = { egress: ["${origin}"] }; export default () => fetch("${origin}/x");`,
  );
  const child = runScript(`const run = await (await startEmulator()).deploy("out.ts");
    console.log(await run().catch((error) => error.message));`);
  const { stdout } = await outcomeOf(child).finally(() => server.close());
  expect(stdout).toContain(`Nothing answers GET ${origin}/x. Pass a fetch option`);
  expect(reached).not.toHaveBeenCalled();
});

describe("the host's program", () => {
  const host = (...args) =>
    sandbox.run(nativeProgram("tfaas-host"), ["--data-dir", sandbox.dir, "--listen", "127.0.0.1:0", ...args]);

  it("mocks fetch in no other mode", async () => {
    const gramine = ["--mode", "sgx", "--gramine", "/bin/false", "--gramine-dir", sandbox.dir];
    expect((await host("--insecure-mock-fetch", "127.0.0.1:1", ...gramine)).stdout).toContain(
      "only in the mode emulated",
    );
  });

  it("never takes a folder that has a realm for disposable", async () => {
    sandbox.write("realm.sealed", "precious");
    expect((await host("--disposable", "yes")).stdout).toContain("which --disposable would remove");
    expect(readdirSync(sandbox.dir)).toContain("realm.sealed");
  });
});
