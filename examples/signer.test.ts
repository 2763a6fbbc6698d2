import { verify } from "node:crypto";
import { startEmulator, type Emulator, type TestFunction } from "tfaas/testing";
import type signRelease from "./signer.js";

const RELEASE = { file: "app-1.2.0.tgz", sha256: "ab".repeat(32) };

let emulator: Emulator;
let signer: TestFunction<typeof signRelease>;

beforeAll(async () => {
  emulator = await startEmulator({ engine: "lean" });
  await emulator.client.secrets.generate("SIGNING_SEED");
  signer = await emulator.deploy<typeof signRelease>("./signer.ts");
});
afterAll(() => emulator.stop());

it("signs a release so that anyone can verify it, and logs that it did", async () => {
  const { statement, signature, publicKey } = await signer(RELEASE);
  const key = { key: publicKey, dsaEncoding: "ieee-p1363" } as const;
  const isSigned = (text: string) => verify("sha256", Buffer.from(text), key, Buffer.from(signature, "base64"));
  expect(statement).toBe(`release app-1.2.0.tgz ${RELEASE.sha256}`);
  expect([isSigned(statement), isSigned(statement.replace("1.2.0", "6.6.6"))]).toEqual([true, false]);
  expect(await signer.logs()).toMatchObject([{ message: `signed "${statement}" for owner "first"` }]);
});

it("signs nothing but a release", async () => {
  await expect(signer({ ...RELEASE, file: "x\nI owe you" })).rejects.toMatchObject({ code: "REJECTED" });
});

it("refuses a pinned caller while other code has its name, and keeps its key across deploys", async () => {
  const { publicKey } = await signer(RELEASE);
  await emulator.deploy("./echo.ts", { name: "signer" });
  const pinnedCall = () => emulator.client.call("signer", RELEASE, { hash: signer.hash });
  await expect(pinnedCall()).rejects.toMatchObject({ code: "FUNCTION_CHANGED" });
  await emulator.deploy("./signer.ts");
  expect(await pinnedCall()).toMatchObject({ publicKey });
});
