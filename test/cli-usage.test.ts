// All that the command does without a host.
import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { COMMAND, Sandbox } from "./support/sandbox.js";

const sandbox = new Sandbox();
afterEach(() => expect(existsSync(sandbox.dataDir)).toBe(false));
afterAll(() => sandbox.dispose());

it.each([
  ["", "no command"],
  ["deplyo", "Did you mean deploy?"],
  ["host strat --help", "Did you mean start?"],
  ["deploy a.ts --pubic", "Did you mean --public?"],
  ["deploy a.ts --name Score_2", 'such as "score-2"'],
  ["dev a.ts --name Score_2", 'such as "score-2"'],
  ["host start --allow-egress 10.0.0.0/33", "takes a range"],
  ["invoke", "missing required argument"],
  ["invoke f --dat 1", "unknown option"],
  ["invoke Handler", "not a function's name"],
  ["invoke handler.ts", 'which is likely "handler"'],
  ["logs src/index.mjs", "is a file. Give the function's name."],
  ['invoke f {"income":1}', "as in --data"],
  ["tail f", "Did you mean tfaas logs --follow?"],
  ["secret put A", "Did you mean tfaas secret set?"],
  ["invoke f --data {income:1}", "--data is not JSON"],
  ["invoke f --hash abc", "not a hash"],
  ["list --measurement abc", "not a measurement"],
  ["list --council abc", "not a public key"],
  ["list --threshold 2", "Name its keys with --council"],
  ["lock", "never the local one"],
  ["lock --accept-realm yes", "not a realm's id"],
  ["list --host http://127.0.0.1:1", "not a host"],
  ["deploy a.ts b.ts --name one", "--name names one function"],
  ["host start --mode tdx", "Use one of: emulated, gramine, simulation, sgx"],
  ["host start --listen 8443", "numeric address and a port"],
  ["host start --listen 0.0.0.0:0", "--mode emulated"],
  ["host start --memory-mb 255", "whole number from 256"],
  ["host init", "Add --no-council"],
  ["host init --council a,b --threshold 2", "not a public key"],
  ["host init --no-council --threshold 1", "go together"],
  ["host start --tenant " + "a".repeat(32), "what to expect of --join"],
  [`host approve ${"a".repeat(64)} ${"a".repeat(64)} --realm ${"a".repeat(32)}`, "the same runtime"],
  ["host init --no-council --tenant echo", "not a provider's id"],
  ["domain add https://app.example app", "not a domain"],
  ["domain add *.example app", "not a domain"],
  ["domain add app.example app --key key.pem", "--key needs --cert"],
  ["domain delete app.example", "Add --yes"],
  ...["127.0.0.1", "0x7f.1", "[::1]", "../host.json"].map((name) => [
    `host allow ${"a".repeat(32)} --domain ${name}`,
    "not a domain",
  ]),
  ["host deny ../host.json", "not a provider's id"],
  [`host allow ${"a".repeat(32)} --max-mb 1.5`, "whole number from 1"],
])("`tfaas %s` is wrong usage", async (line, cause) => {
  const { status, value } = await sandbox.json(line.split(" ").filter(Boolean));
  expect([status, value]).toEqual([2, { error: { code: "BAD_INPUT", message: expect.stringContaining(cause) } }]);
});

it("does not take an empty TFAAS_HOST for the local host", async () => {
  const outcome = await sandbox.tfaas(["list"], { env: { TFAAS_HOST: "" } });
  expect(outcome).toEqual({ status: 2, stdout: "", stderr: expect.stringContaining("TFAAS_HOST is empty") });
});

it("starts no host for a build that fails", async () => {
  sandbox.write("broken.ts", "export default (");
  const { status, value } = await sandbox.json(["deploy", "broken.ts"]);
  expect([status, value.error]).toEqual([1, { code: "BUILD_FAILED", message: expect.stringContaining("broken.ts") }]);
});

it("writes a build to --out without touching the source", async () => {
  const source = sandbox.write("here/one.js", "export default () => 1;");
  expect((await sandbox.tfaas(["build", source, "--out", "here"])).stdout).toMatch(/^one {2}sha256:/);
  const files = ["one.bundle.js", "one.bundle.js.map", "one.js", "one.manifest"];
  expect(readdirSync(join(sandbox.dir, "here")).sort()).toEqual(files);
});

it("says that a host needs Linux x64", async () => {
  const mac = sandbox.write("mac.cjs", 'Object.defineProperty(process, "platform", { value: "darwin" });');
  const outcome = await sandbox.run(process.execPath, ["--require", mac, COMMAND, "list"]);
  expect(outcome).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("only on Linux x64, and this is darwin"),
  });
});

describe("the provider's key", () => {
  const env = { TFAAS_HOME: join(sandbox.root, "new-home") };
  const path = join(env.TFAAS_HOME, "provider.key");

  it("is made once, privately, however many commands race for it, and travels as TFAAS_KEY", async () => {
    const racers = await Promise.all(Array.from({ length: 6 }, () => sandbox.json(["whoami"], { env })));
    const elsewhere = await sandbox.json(["whoami"], { env: { TFAAS_KEY: readFileSync(path, "utf8") } });
    expect(new Set([...racers, elsewhere].map(({ value }) => value.provider)).size).toBe(1);
    expect(elsewhere.value).toEqual({
      provider: expect.stringMatching(/^[0-9a-f]{32}$/),
      publicKey: expect.stringMatching(/^04[0-9a-f]{128}$/),
      keySource: "TFAAS_KEY",
      label: "first",
      deployOnly: false,
    });
    expect(statSync(path).mode & 0o777).toBe(0o600);
    expect(readdirSync(env.TFAAS_HOME)).toEqual(["provider.key"]);
  });

  it("is read from a file that PowerShell saved", async () => {
    const { value } = await sandbox.json(["whoami"], { env });
    writeFileSync(path, `\uFEFF${readFileSync(path, "utf8").trim()}\r\n`, "utf16le");
    expect((await sandbox.json(["whoami"], { env })).value).toEqual(value);
    rmSync(path);
  });

  it("is refused, and not printed, when TFAAS_KEY is empty or cut short", async () => {
    await sandbox.tfaas(["whoami"], { env });
    const line = readFileSync(path, "utf8");
    for (const TFAAS_KEY of ["", line.slice(0, -20)]) {
      const { status, stderr } = await sandbox.tfaas(["whoami"], { env: { TFAAS_KEY } });
      expect([status, stderr]).toEqual([1, expect.stringMatching(/TFAAS_KEY is (empty|damaged)/)]);
      expect(stderr).not.toContain(line.slice(50, 70));
    }
  });
});
