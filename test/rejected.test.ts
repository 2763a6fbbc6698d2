// Errors that a handler means its callers to see.
import type { Client } from "../sdk/index.js";
import { failureOf } from "./support/failure.js";
import { useHost } from "./support/host.js";
import { jsonOf, post } from "./support/https.js";

const withHandler = (handler: string) => `export const config = { public: true };
const no = (message = "Too young") => Object.assign(new Error(message, { cause: new Error("private") }), { expose: true });
${handler}`;

const host = useHost({
  "plain.ts": withHandler(`export default async ({ message, expose = true, isStray }: any = {}) => {
    if (!isStray) throw Object.assign(no(message), { expose });
    await new Promise(() => Promise.reject(no()));
  };`),
  "app.ts": withHandler("export default { fetch() { throw no(); } };"),
  "lambda.ts": withHandler("export const handler = (event: any, context: any, done: any) => done(no());"),
  "whisk.ts": withHandler("export function main() { throw no(); }"),
  "stream.ts": withHandler("export default async function* () { yield 1; throw no(); }"),
});
let stranger: Client;
beforeAll(async () => void (stranger = await host.connectAsStranger()));
const idOf = (name: string) => `${host.client.provider}/${name}`;
const REJECTED = { code: "REJECTED", message: "Too young", mayHaveRun: true, requestId: expect.any(String) };

it.each(["plain", "app", "lambda", "whisk"])("gives every caller of %s the message alone", async (name) => {
  for (const client of [host.client, stranger])
    expect(await failureOf(client.call(idOf(name)))).toMatchObject(REJECTED);
});

it("rejects in mid-stream, after the values that came before", async () => {
  const values = stranger.stream(idOf("stream"));
  expect((await values.next()).value).toBe(1);
  expect(await failureOf(values.next())).toMatchObject(REJECTED);
});

it("is a 422 over HTTPS", async () => {
  const reply = await post(`https://${host.client.host}/${idOf("app")}`, "{}", {
    ca: host.client.attestation.caCertificate,
  });
  expect([reply.status, jsonOf(reply)]).toEqual([422, { error: { code: "REJECTED", message: "Too young" } }]);
});

it.each([{ expose: "true" }, { expose: false }, { isStray: true }])("keeps %j from a stranger", async (input) => {
  const { code, message } = await failureOf(stranger.call(idOf("plain"), input));
  expect([code, message.includes("Too young")]).toEqual(["FUNCTION_ERROR", false]);
});

it("cuts a long message, even within a character", async () => {
  const { message } = await failureOf(stranger.call(idOf("plain"), { message: `a${"😀".repeat(1e5)}` }));
  expect(message).toBe(`a${"😀".repeat(2047)}\ufffd...`);
});

it("cannot drive the caller's terminal, or forge a line", async () => {
  const data = JSON.stringify({ message: "no\x1b[2J\nDeployed" });
  const { status, stderr } = await host.sandbox.tfaas(["invoke", "plain", "--data", data]);
  expect([status, stderr]).toEqual([1, expect.stringContaining("error: no\\u001b[2J\\nDeployed\n  (REJECTED")]);
});
