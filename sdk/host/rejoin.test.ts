import { Sandbox } from "../../test/support/sandbox.js";
import { joinRealm } from "./join.js";
import { rejoinRealm } from "./rejoin.js";

jest.mock("./join.js", () => ({ joinRealm: jest.fn() }));

it.each([
  { version: 1, engine: "v8", mode: "gramine", sizeMb: 2048 },
  { version: 2, engine: "lean", mode: "emulated" },
])("joins again on the folder's own engine and mode, $engine and $mode", async (saved) => {
  const sandbox = new Sandbox();
  sandbox.write(".tfaas/realm.sealed", "");
  sandbox.write(".tfaas/mode.json", JSON.stringify(saved));
  const peer = { hostname: "127.0.0.1", port: 1 };
  await rejoinRealm(peer, { dataDir: sandbox.dataDir }).finally(() => sandbox.dispose());
  const { engine, mode } = saved;
  expect(joinRealm).toHaveBeenLastCalledWith(peer, expect.objectContaining({ engine, mode }));
});
