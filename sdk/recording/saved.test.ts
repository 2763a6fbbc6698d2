import { loadRecording } from "./saved.js";

it("refuses a misspelt option, which would leave the default trust in force", async () => {
  await expect(loadRecording(new Uint8Array(), { measurement: ["ab".repeat(32)] })).rejects.toMatchObject({
    code: "BAD_INPUT",
    message: expect.stringContaining('has no option "measurement"'),
  });
});
