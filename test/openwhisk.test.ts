// The cases of "Action Interface" and "Runtime proxy tests" in Apache OpenWhisk's docs/actions-new.md. Those about
// code, entry points and the environment are turned round: none of that may reach a function from OpenWhisk.
import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { once } from "node:events";
import { bundle } from "../bundler/index.js";
import { hostStatus } from "../sdk/host/status.js";
import { connect, openReply, type Client } from "../sdk/index.js";
import { COMMAND, Sandbox } from "./support/sandbox.js";
import { until } from "./support/until.js";

const SENTINEL = "XXX_THE_END_OF_A_WHISK_ACTIVATION_XXX";
const SOURCE = `
  export async function main(params) {
    console.log("a private line");
    if (params.throws) throw new Error("a private error");
    if (params.hangs) await new Promise((resolve) => setTimeout(resolve, 2000));
    return params.wantsEnv ? process.env : params;
  }`;
const INIT = { value: { name: "tfaas", main: "niam", code: "", binary: false, env: { SOME_VAR: "xyz" } } };

let sandbox: Sandbox;
let container: ChildProcessWithoutNullStreams;
let client: Client;
let origin: string;
const logs = { stdout: "", stderr: "" };
let endCount = 0;

beforeAll(async () => {
  sandbox = new Sandbox();
  container = sandbox.spawn(process.execPath, [COMMAND, "host", "start", "--foreground", "--openwhisk", "127.0.0.1:0"]);
  for (const name of ["stdout", "stderr"] as const) container[name].on("data", (text) => (logs[name] += text));
  const built = await bundle(sandbox.write("echo.js", SOURCE));
  origin = `http://${await until(() => /OpenWhisk on (\S+)/.exec(logs.stderr)?.[1])}`;
  client = await connect({ host: hostStatus(sandbox.dataDir)!.address });
  await client.deploy([built]);
});
afterAll(async () => {
  await client?.close();
  await sandbox.dispose();
});

async function post(path: string, body: unknown) {
  const response = await fetch(origin + path, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: typeof body === "string" ? body : JSON.stringify(body),
  });
  expect(response.headers.get("content-type")).toBe("application/json");
  return { status: response.status, result: (await response.json()) as { reply: string } };
}

async function expectEndOfLogs(): Promise<void> {
  endCount++;
  for (const name of ["stdout", "stderr"] as const) {
    await until(() => logs[name].split(`${SENTINEL}\n`).length > endCount);
    expect(logs[name].split("\n").filter((line) => line === SENTINEL)).toHaveLength(endCount);
  }
}

async function activate(value: unknown, deadline: unknown = String(Date.now() + 60_000)) {
  const context = { namespace: "guest", action_name: "/guest/tfaas", api_key: "abc", activation_id: "iii", deadline };
  const answer = await post("/run", { value, ...context });
  await expectEndOfLogs();
  return answer;
}

async function seal(input: unknown) {
  const { envelope, replyKey } = await client.seal("echo", input);
  return { envelope: Buffer.from(envelope), replyKey };
}

async function call(input: unknown): Promise<unknown> {
  const { envelope, replyKey } = await seal(input);
  const answer = await activate({ envelope: envelope.toString("base64") });
  expect(answer).toEqual({ status: 200, result: { reply: expect.any(String) } });
  return openReply(replyKey, Buffer.from(answer.result.reply, "base64"));
}

const refusal = (status: number, text: string) => ({ status, result: { error: expect.stringContaining(text) } });

// In order: a container is initialized once.
it("runs nothing before /init, and takes no code there", async () => {
  expect(await activate({})).toEqual(refusal(403, "not initialized"));
  expect(await post("/init", { value: { ...INIT.value, code: SOURCE } })).toEqual(refusal(400, "takes no code"));
  await expectEndOfLogs();
});

it("initializes once", async () => {
  expect((await post("/init", INIT)).status).toBe(200);
  const error = "Cannot initialize the action more than once.";
  expect(await post("/init", INIT)).toEqual({ status: 403, result: { error } });
  await until(() => logs.stderr.includes(error));
});

it.each([
  ["an object", { numbers: [42, 1], object: { a: "A" } }],
  ["Unicode", { winter: "❄ ☃ ❄" }],
  ["more than 1 MB", { arg: "a".repeat(1_500_000) }],
  ["what is no object", "text"],
])("echoes %s under seal, and ends both logs", async (_, input) => {
  expect(await call(input)).toEqual(input);
});

it("gives the function nothing of OpenWhisk's", async () => {
  expect(JSON.stringify(await call({ wantsEnv: true }))).not.toMatch(/SOME_VAR|__OW_/);
});

it("shows OpenWhisk neither a function's error nor its log", async () => {
  await expect(call({ throws: true })).rejects.toThrow("a private error");
  expect(logs.stdout + logs.stderr).not.toMatch(/private|echo/);
});

it("gives no output for an envelope that OpenWhisk has changed", async () => {
  const { envelope } = await seal({ amount: 1 });
  envelope[envelope.length - 1]! ^= 1;
  expect(await activate({ envelope: envelope.toString("base64") })).toEqual(refusal(400, "envelope"));
});

it.each([[undefined], [{ amount: 1 }], [{ envelope: 7 }], [{ envelope: "not base64" }]])(
  "refuses the parameters %j",
  async (value) => {
    expect(await activate(value)).toEqual(refusal(400, "client.seal()"));
  },
);

it("answers what is not the protocol with a JSON error", async () => {
  expect(await post("/run", "{")).toEqual(refusal(400, "JSON"));
  await expectEndOfLogs();
  expect(await post("/other", {})).toEqual(refusal(404, "/init and /run"));
  expect((await fetch(`${origin}/run`)).status).toBe(405);
});

it("gives up at the deadline", async () => {
  const { envelope } = await seal({ hangs: true });
  expect(await activate({ envelope: envelope.toString("base64") }, Date.now() + 200)).toEqual(refusal(504, "deadline"));
  expect(await call({ next: 1 })).toEqual({ next: 1 });
});

it("needs --foreground, and says when its port is taken", async () => {
  const start = ["host", "start", "--data-dir", "other", "--openwhisk", origin.slice("http://".length)];
  expect(await sandbox.tfaas(start)).toMatchObject({ status: 2, stderr: expect.stringContaining("--foreground") });
  const taken = await sandbox.tfaas([...start, "--foreground"]);
  expect(taken).toMatchObject({ status: 1, stderr: expect.stringContaining("Give --openwhisk another address") });
});

it("ends with its host", async () => {
  container.kill("SIGTERM");
  expect(await once(container, "exit")).toEqual([0, null]);
});
