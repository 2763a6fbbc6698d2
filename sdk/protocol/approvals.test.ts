import { approve, formatApproval, parseApproval } from "./approvals.js";
import { generateKeyLine, parseKeyLine } from "./provider-key.js";

it("reads back an approval, and none that was changed, cut short or is of another version", async () => {
  const step = { realm: "1".repeat(32), from: "2".repeat(64), to: "3".repeat(64) };
  const approval = await approve(step, await parseKeyLine(await generateKeyLine(), "The key"));
  const line = formatApproval(approval);
  expect(await parseApproval(`${line}\r\n`, "ann")).toEqual(approval);

  for (const damaged of [line.slice(0, -8), formatApproval({ ...approval, to: approval.from })]) {
    await expect(parseApproval(damaged, "ann")).rejects.toThrow("ann is damaged");
  }
  await expect(parseApproval(line.replace("-1.", "-2."), "ann")).rejects.toThrow("this version of tfaas");
});
