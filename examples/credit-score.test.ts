import { startEmulator, type Emulator, type TestFunction } from "tfaas/testing";
import type creditScore from "./credit-score.js";

const REPORTS: Record<string, string> = { ann: '{"debt":26000,"missedPayments":2}', torn: '{"debt":26000' };

const bureau = jest.fn((request: Request) => {
  if (request.headers.get("authorization") !== "Bearer test-key") return new Response(null, { status: 401 });
  const report = REPORTS[request.url.replace("https://api.bureau.example/reports/", "")];
  return new Response(report, { status: report ? 200 : 404 });
});

let emulator: Emulator;
let score: TestFunction<typeof creditScore>;

beforeAll(async () => {
  emulator = await startEmulator({ fetch: bureau });
  score = await emulator.deploy<typeof creditScore>("./credit-score.ts", { secrets: { BUREAU_KEY: "test-key" } });
});
beforeEach(() => bureau.mockClear());
afterAll(() => emulator.stop());

it("scores an applicant's own figures, and asks nobody", async () => {
  // Log odds of 1.2 + 1.1 ln 1.3, a chance of 0.816.
  expect(await score({ income: 52_000 })).toEqual({ approved: true, score: 750, checkedWithBureau: false });
  expect(await score({ income: 0 })).toMatchObject({ approved: false, score: 300 });
  expect(bureau).not.toHaveBeenCalled();
});

it("believes the bureau over the applicant", async () => {
  // Less 1.2 and 1.3, a chance of 0.267.
  const verdict = await score({ income: 52_000, debt: 0, bureauId: "ann" });
  expect(verdict).toEqual({ approved: false, score: 450, checkedWithBureau: true });
});

it.each([
  [{ income: -52_000 }, "income must be a number, 0 or more", 0],
  [{ income: 1, bureauId: "../admin" }, "bureauId must be", 0],
  [{ income: 1, bureauId: "bob" }, "the bureau has no report", 1],
])("tells the caller what is wrong with %j", async (applicant, message, lookups) => {
  await expect(score(applicant)).rejects.toMatchObject({ code: "REJECTED", message: expect.stringContaining(message) });
  expect(bureau).toHaveBeenCalledTimes(lookups);
});

it("shows the lender no figure, even when it fails", async () => {
  await expect(score({ income: 52_000, bureauId: "torn" })).rejects.toThrow("the bureau's report is malformed");
  const messages = JSON.stringify((await score.logs()).map(({ message }) => message));
  expect(messages).toContain("malformed");
  expect(messages).not.toMatch(/52000|26000/);
});
