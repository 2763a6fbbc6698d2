import { ANY_PORT } from "../support/host.js";
import { rawChannel } from "../support/raw-channel.js";
import { until } from "../support/until.js";
import { onEachEngine } from "./targets.js";

const MIB = 2 ** 20;
// Its own heap cannot hold what the test looks for.
const large = `export const config = { public: true, memoryMb: 16 };
  const reply = new Uint8Array(${4 * MIB});
  export default () => reply;`;

onEachEngine(
  { "large.js": large },
  (host) => {
    it("counts against the budget the replies that a caller never reads", async () => {
      const usedBytes = async () => (await host.metrics())["tfaas_enclave_memory_bytes"];
      const before = await usedBytes();
      const caller = await rawChannel(host.port);
      await caller.attest();
      caller.socket.pause();
      const call = { case: "call", value: { functionId: `${host.client.provider}/large` } } as const;
      for (let id = 2; id < 32; id++) caller.send(id, call);
      await until(async () => (await usedBytes()) > before + 90 * MIB);
      caller.socket.destroy();
      await until(async () => (await usedBytes()) < before + 60 * MIB);
    });
  },
  { metrics: ANY_PORT },
);
