import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ECHO, useHost } from "./support/host.js";

const host = useHost({ "echo.ts": ECHO });
const json = (...args: string[]) => host.sandbox.json(args);
const HASH = expect.stringMatching(/^sha256:[0-9a-f]{64}$/);

it("deploys and invokes a function, with the hash that build gives", async () => {
  host.sandbox.write("handler.ts", "export default (input: { income: number }) => ({ approved: input.income > 3e4 });");
  const built = await json("build", "handler.ts", "--name", "score", "--public");
  expect(built.value).toEqual({ functions: [{ name: "score", hash: HASH }] });

  const deployed = await json("deploy", "handler.ts", "--name", "score", "--public");
  const id = `${(await json("whoami")).value.provider}/score`;
  expect(deployed.value).toEqual({
    functions: [{ ...built.value.functions[0], id, url: `https://${host.status.address}/${id}` }],
    ca: expect.stringContaining(host.sandbox.home),
  });
  expect(readFileSync(deployed.value.ca, "utf8")).toBe(host.client.attestation.caCertificate);

  expect(await host.sandbox.tfaas(["invoke", "score", "--data", '{"income":52000}'])).toEqual({
    status: 0,
    stdout: '{"approved":true}\n',
    stderr: `host ${host.status.address} (local, emulated)\n`,
  });
});

it("attests a host and a function, and writes the CA", async () => {
  const { caCertificate, ...attestation } = host.client.attestation;
  const { value } = await json("attest", "echo", "--ca", "realm.pem");
  expect(value).toMatchObject({ ...attestation, function: { hash: HASH, manifest: { public: false } } });
  expect(readFileSync(join(host.sandbox.dir, "realm.pem"), "utf8")).toBe(caCertificate);
  expect((await host.sandbox.tfaas(["attest"])).stdout).toMatch(
    /^This host is emulated: whoever runs the machine can read/,
  );
});

it("suggests the function that was meant, if one is near", async () => {
  expect((await json("invoke", "ehco")).value.error).toMatchObject({
    code: "NOT_FOUND",
    message: expect.stringContaining("Did you mean echo?"),
    requestId: expect.any(String),
  });
  expect((await json("attest", "payroll")).value.error.message).toMatch(/^You have no function[^?]*$/);
});

it("takes its host from --host before TFAAS_HOST", async () => {
  const env = { TFAAS_HOST: `https://${host.status.address}/` };
  expect((await host.sandbox.tfaas(["list"], { env })).stderr).toContain("(emulated)");
  expect((await host.sandbox.tfaas(["list", "--host", "local"], { env })).stderr).toContain("(local, emulated)");
});

it("refuses a host whose measurement is not --measurement", async () => {
  const { status, value } = await json("invoke", "echo", "--measurement", "0".repeat(64));
  expect([status, value.error.code]).toEqual([1, "ATTESTATION_FAILED"]);
});

it("reads --data from a file or stdin, as Windows saves it too", async () => {
  const text = '\uFEFF{"name":"Zoë"}\r\n';
  host.sandbox.write("my input.json", Buffer.from(text, "utf16le"));
  expect((await json("invoke", "echo", "--data", "@my input.json")).value).toEqual({ name: "Zoë" });
  expect((await host.sandbox.json(["invoke", "echo", "--data", "-"], { stdin: text })).value).toEqual({ name: "Zoë" });
});

it("prints bytes as base64", async () => {
  await host.deploy({ "bytes.ts": "export default () => Uint8Array.of(0, 255);" });
  expect((await json("invoke", "bytes")).value).toEqual({ base64: "AP8=" });
});

it("lets no function drive the terminal", async () => {
  const text = "\u001b[2J\u009b2J\u0007\r\u202e";
  await host.deploy({ "shouter.ts": "export default (text: string) => { throw new Error(text); };" });
  const echoed = await json("invoke", "echo", "--data", JSON.stringify(text));
  const thrown = await host.sandbox.tfaas(["invoke", "shouter", "--data", JSON.stringify(text)]);
  expect(echoed.value).toBe(text);
  expect(thrown).toMatchObject({ status: 1, stdout: "", stderr: expect.stringContaining("\\u001b[2J") });
  expect([...echoed.stdout, ...thrown.stderr].filter((character) => /[^\n -~]/.test(character))).toEqual([]);
});

it("deletes only with --yes, or a yes on a terminal", async () => {
  await host.deploy({ "doomed.ts": ECHO, "asked.ts": ECHO });
  const names = async () => (await host.client.list()).map(({ name }) => name);
  const answer = (stdin: string) => host.sandbox.onTerminal(["delete", "asked"], { stdin });

  expect((await json("delete", "doomed")).status).toBe(2);
  expect((await answer("n\n")).stdout).toContain("[y/N]");
  expect(await names()).toEqual(expect.arrayContaining(["doomed", "asked"]));

  expect((await json("delete", "doomed", "--yes")).value).toEqual({ deleted: "doomed" });
  await answer("y\n");
  expect((await json("list")).value).toEqual({ functions: await host.client.list() });
  expect((await names()).filter((name) => name === "doomed" || name === "asked")).toEqual([]);
});
