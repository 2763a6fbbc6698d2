import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { bundleCopies, peerFolder, startPeer } from "./peer.js";
import type { Runtime } from "./server.js";

/** A process for each function, since Node has no other way to keep them apart. */
export const nodeHttps: Runtime = {
  name: "Node https",
  loadsAtStart: true,
  async install(source, count = 1) {
    const { folder, ca } = await peerFolder("node");
    const modules = (await bundleCopies(source, count)).map((code, index) => {
      const module = join(folder, `f${index}.mjs`);
      writeFileSync(module, code);
      return module;
    });
    return {
      async start() {
        const peers: Awaited<ReturnType<typeof startPeer>>[] = [];
        for (const module of modules) {
          peers.push(await startPeer(process.execPath, [join(__dirname, "node-https-program.mjs"), module], folder));
        }
        return {
          urls: peers.map((peer) => `${peer.origin}/`),
          ca,
          pids: peers.map((peer) => peer.pid),
          async stop() {
            await Promise.all(peers.map((peer) => peer.stop()));
          },
        };
      },
    };
  },
};
