// A Hono API that keeps card numbers out of a shop's servers. Anyone can swap a number for a token, which is safe to
// store, and only the provider can swap it back. A token is the number, encrypted, so the function stores nothing.
import { createCipheriv, createDecipheriv, randomBytes } from "node:crypto";
import { Hono } from "hono";
import type { Config, Context } from "tfaas";

export const config = { public: true, secrets: ["VAULT_KEY"], memoryMb: 32 } satisfies Config;

const NONCE_BYTES = 12;
const TAG_BYTES = 16;

const app = new Hono<{ Bindings: { VAULT_KEY: string } }>();

app.post("/", async (c) => {
  const { number } = Object(await c.req.json().catch(() => undefined)) as { number?: unknown };
  const digits = typeof number === "string" ? number.replace(/[ -]/g, "") : "";
  if (!isCardNumber(digits)) return c.json({ error: "number is not a card number" }, 400);
  return c.json({ token: seal(digits, c.env.VAULT_KEY), last4: digits.slice(-4) }, 201);
});

app.get("/:token", (c) => {
  // Hono passes tfaas's context on as its own.
  const { caller } = c.executionCtx as unknown as Context;
  if (caller.kind !== "owner") return c.json({ error: "only the provider may read a number" }, 403);
  const number = open(c.req.param("token"), c.env.VAULT_KEY);
  return number === undefined ? c.json({ error: "there is no such token" }, 404) : c.json({ number });
});

export default app;

/** Luhn's check, which catches a mistyped digit. */
function isCardNumber(digits: string): boolean {
  if (!/^\d{12,19}$/.test(digits)) return false;
  const terms = [...digits].reverse().map((digit, place) => Number(digit) * (place % 2 === 0 ? 1 : 2));
  return terms.reduce((sum, term) => sum + (term > 9 ? term - 9 : term), 0) % 10 === 0;
}

function seal(text: string, keyHex: string): string {
  const nonce = randomBytes(NONCE_BYTES);
  const cipher = createCipheriv("aes-256-gcm", Buffer.from(keyHex, "hex"), nonce);
  return Buffer.concat([nonce, cipher.update(text), cipher.final(), cipher.getAuthTag()]).toString("base64url");
}

function open(token: string, keyHex: string): string | undefined {
  const bytes = Buffer.from(token, "base64url");
  if (bytes.length < NONCE_BYTES + TAG_BYTES) return undefined;
  const decipher = createDecipheriv("aes-256-gcm", Buffer.from(keyHex, "hex"), bytes.subarray(0, NONCE_BYTES));
  decipher.setAuthTag(bytes.subarray(-TAG_BYTES));
  try {
    return Buffer.concat([decipher.update(bytes.subarray(NONCE_BYTES, -TAG_BYTES)), decipher.final()]).toString();
  } catch {
    return undefined;
  }
}
