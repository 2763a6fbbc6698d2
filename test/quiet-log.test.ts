import { readFileSync } from "node:fs";
import { join } from "node:path";
import { encodeFrameHead } from "../sdk/protocol/frames.js";
import { useHost } from "./support/host.js";
import { rawChannel } from "./support/raw-channel.js";

const host = useHost();

it("lets no caller write to the operator's log with a field that is not UTF-8", async () => {
  const frame = Buffer.from(encodeFrameHead(2, { case: "call", value: { functionId: "????" } }, 0));
  frame[frame.indexOf("????")] = 0xff;
  const channel = await rawChannel(host.port);
  await channel.attest();
  channel.socket.write(frame);
  expect(await channel.nextFailure()).toEqual({ id: 0, code: "BAD_INPUT" });
  await channel.closed();
  expect(readFileSync(join(host.sandbox.dataDir, "host.log"), "utf8")).not.toMatch(/UTF-8|function_id/);
});
