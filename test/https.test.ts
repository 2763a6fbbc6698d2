import { Agent, type RequestOptions } from "node:https";
import { saveRealmCa } from "../sdk/home/realm-ca.js";
import { ECHO, PUBLIC_ECHO, SLEEPER, useHost } from "./support/host.js";
import { jsonOf, post } from "./support/https.js";
import { useRawHttp } from "./support/raw-http.js";

const PUBLIC = "export const config = { public: true };";
const host = useHost({
  "open.ts": PUBLIC_ECHO,
  "closed.ts": ECHO,
  "sleeper.ts": `${PUBLIC}\n${SLEEPER}`,
  "thrower.ts": `${PUBLIC}\nexport default () => { throw new Error("trade secret"); };`,
});
const pathOf = (name: string) => `/${host.client.provider}/${name}`;
const urlOf = (name: string) => `https://${host.status.address}${pathOf(name)}`;
const call = (name: string, body: Parameters<typeof post>[1], options?: RequestOptions) =>
  post(urlOf(name), body, { ca: host.client.attestation.caCertificate, ...options });
const head = (name: string, ...headers: string[]) =>
  [`POST ${pathOf(name)} HTTP/1.1`, "Host: localhost", "Content-Type: application/json", ...headers, "", ""].join(
    "\r\n",
  );

const { rawHttp } = useRawHttp(host);

describe("curl --cacert", () => {
  const curl = (name: string) =>
    host.sandbox.run("curl", [
      ...["-sS", "--noproxy", "*", "--cacert", saveRealmCa(host.client.attestation), "-w", " %{http_code}"],
      ...["-H", "content-type: application/json", "-d", '{"income":52000}', urlOf(name)],
    ]);

  it("calls a public function", async () => {
    expect(await curl("open")).toEqual({ status: 0, stdout: '{"income":52000} 200', stderr: "" });
  });

  it.each(["closed", "missing"])("gets 401 from a %s one", async (name) => {
    expect((await curl(name)).stdout).toMatch(/^\{"error":\{"code":"UNAUTHORIZED".* 401$/s);
  });
});

describe("the certificate", () => {
  it("covers localhost and the realm's own name, and no other", async () => {
    for (const servername of ["localhost", `${host.client.attestation.realm}.tfaas.internal`]) {
      expect((await rawHttp({ servername })).socket.authorized).toBe(true);
    }
    await expect(rawHttp({ servername: "bank.example" })).rejects.toThrow("altnames");
  });

  it("is offered over TLS 1.3 alone", () => expect(rawHttp({ maxVersion: "TLSv1.2" })).rejects.toThrow());
});

describe("a reply", () => {
  it("is JSON, with a request id, in a sandbox", async () => {
    expect((await call("open", "[1]")).headers).toMatchObject({
      "content-type": expect.stringMatching(/^application\/json/),
      "tfaas-request-id": expect.stringMatching(/./),
      "content-security-policy": "sandbox",
    });
  });

  it("is bytes for bytes", async () => {
    const headers = { "content-type": "application/octet-stream" };
    expect(await call("open", Buffer.of(0, 255), { headers })).toMatchObject({ headers, body: Buffer.of(0, 255) });
  });

  it("hides what the function threw", async () => {
    const reply = await call("thrower", "1");
    expect([reply.status, jsonOf(reply).error.code]).toEqual([500, "FUNCTION_ERROR"]);
    expect(reply.body.toString()).not.toContain("trade secret");
  });

  it("follows Tfaas-Hash", async () => {
    const pinned = (hash: string) => call("open", "1", { headers: { "tfaas-hash": hash } });
    expect((await pinned((await host.client.describe("open")).hash)).status).toBe(200);
    expect((await pinned(`sha256:${"0".repeat(64)}`)).status).toBe(409);
    expect((await pinned("sha256:oops")).status).toBe(400);
  });

  it("to JSON cut short is BAD_INPUT", async () => {
    const reply = await call("open", '{"income":');
    expect([reply.status, jsonOf(reply).error.code]).toEqual([400, "BAD_INPUT"]);
  });

  it("to another method than POST is an error that names POST", async () => {
    const reply = await call("open", "", { method: "GET" });
    expect(reply.status).toBe(400);
    expect(jsonOf(reply).error).toMatchObject({ code: "BAD_INPUT", message: expect.stringContaining("POST") });
  });
});

describe("a connection", () => {
  it("is kept alive, through errors too", async () => {
    const agent = new Agent({ keepAlive: true });
    const replies = [];
    for (const body of ["1", "{", "2"]) replies.push(await call("open", body, { agent }));
    agent.destroy();
    expect(replies.map(({ status }) => status)).toEqual([200, 400, 200]);
    expect(replies.map(({ reusedSocket }) => reusedSocket)).toEqual([false, true, true]);
  });

  it("takes a chunked body", async () => {
    expect(jsonOf(await call("open", ['{"in', 'come":', "1}"]))).toEqual({ income: 1 });
  });

  it("answers pipelined requests in order, though the first is the slowest", async () => {
    const { socket, received } = await rawHttp();
    socket.write(["200", "100", "1e0"].map((ms) => head("sleeper", "Content-Length: 3") + ms).join(""));
    const [, ...bodies] = await received(/\r\n\r\n(\d+)HTTP.*?\r\n\r\n(\d+)HTTP.*?\r\n\r\n(\d+)$/s);
    expect(bodies).toEqual(["200", "100", "1"]);
  });

  it("asks for the body after Expect: 100-continue only if the caller is admitted", async () => {
    const headers = ["Content-Length: 2", "Expect: 100-continue"];
    const admitted = await rawHttp();
    admitted.socket.write(head("open", ...headers));
    await admitted.received(/^HTTP\/1.1 100 /);
    admitted.socket.write("42");
    await admitted.received(/HTTP\/1.1 200 .*\r\n\r\n42$/s);

    const refused = await rawHttp();
    refused.socket.write(head("closed", ...headers));
    expect((await refused.received(/^HTTP\/1.1 (\d+)/))[1]).toBe("401");
  });

  it("delivers a refusal although its 1 MiB body was never read", async () => {
    expect((await call("closed", JSON.stringify("x".repeat(1 << 20)))).status).toBe(401);
  });

  it.each([
    ["a body past 32 MiB", () => head("open", `Content-Length: ${32 * 1024 * 1024 + 1}`), /413/],
    ["what is not HTTP", () => "\u0001 hello\r\n\r\n", /400/],
  ])("refuses %s", async (_, request, status) => {
    const { socket, received } = await rawHttp();
    socket.write(request());
    expect((await received(/^HTTP\/1.1 (\d+)/))[1]).toMatch(status);
  });
});
