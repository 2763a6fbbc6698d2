import { once } from "node:events";
import type { IncomingMessage } from "node:http";
import { request } from "node:https";
import { json } from "node:stream/consumers";
import { startEmulator, type Emulator, type TestFunction } from "tfaas/testing";

let emulator: Emulator;
let vault: TestFunction;

beforeAll(async () => {
  emulator = await startEmulator();
  vault = await emulator.deploy("./card-vault.ts", { secrets: { VAULT_KEY: "ab".repeat(32) } });
});
afterAll(() => emulator.stop());

/** Over plain HTTPS, with no key. */
async function asStranger(method: string, path: string, body?: string) {
  const sent = request(vault.url + path, { method, ca: emulator.client.attestation.caCertificate, agent: false });
  const [response] = (await once(sent.end(body), "response")) as [IncomingMessage];
  return { status: response.statusCode, ...((await json(response)) as { token: string }) };
}

const tokenise = () => asStranger("POST", "/", '{"number":"4242 4242 4242 4242"}');

it("gives anyone a token, and only the provider its number", async () => {
  const { token, ...rest } = await tokenise();
  expect(rest).toEqual({ status: 201, last4: "4242" });
  expect(await (await vault.fetch(`/${token}`)).json()).toEqual({ number: "4242424242424242" });
  expect(await asStranger("GET", `/${token}`)).toEqual({ status: 403, error: "only the provider may read a number" });
});

it("gives tokens that cannot be matched with each other, or altered", async () => {
  const [{ token }, { token: another }] = [await tokenise(), await tokenise()];
  expect(another).not.toBe(token);
  for (const forged of [token.slice(0, 16) + another.slice(16), "short"]) {
    expect((await vault.fetch(`/${forged}`)).status).toBe(404);
  }
});

it.each(['{"number":"4242 4242 4242 4243"}', '{"number":42}', "null", "{"])("refuses %s", async (body) => {
  expect(await asStranger("POST", "/", body)).toEqual({ status: 400, error: "number is not a card number" });
});
