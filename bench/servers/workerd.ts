import { writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { bundleCopies, peerFolder, startPeer } from "./peer.js";
import type { Runtime } from "./server.js";

interface WorkerdPackage {
  /** The path of the program. */
  default: string;
  version: string;
  compatibilityDate: string;
}

/** From bench/package.json, which only the benchmark installs, so there are no types to import. */
export function workerdPackage(): WorkerdPackage {
  return createRequire(__filename)("workerd") as WorkerdPackage;
}

const router = `export default {
  fetch: (request, env) => env[request.url.slice(request.url.lastIndexOf("/") + 1)].fetch(request),
};`;

export const workerd: Runtime = {
  name: "workerd",
  loadsAtStart: true,
  async install(source, count = 1) {
    const { folder, ca } = await peerFolder("workerd");
    const isApp = typeof source === "object" && source.isApp;
    const asApp = (run: string) => `{ fetch: async (request) => Response.json(${run}(await request.json())) }`;
    const names = (await bundleCopies(source, count, isApp ? undefined : asApp)).map((code, index) => {
      writeFileSync(join(folder, `f${index}.js`), code);
      return `f${index}`;
    });
    writeFileSync(join(folder, "router.js"), router);
    writeFileSync(join(folder, "config.capnp"), config(names));
    return {
      async start() {
        const args = ["serve", "config.capnp", "--control-fd=1"];
        const { origin, pid, stop } = await startPeer(workerdPackage().default, args, folder);
        return { urls: names.map((name) => `${origin}/${name}`), ca, pids: [pid], stop };
      },
    };
  },
};

function config(names: string[]): string {
  const services = names.map((name) => service(name, []));
  // A lone function sits right on the socket, and pays for no routing.
  const entry = names.length === 1 ? names[0] : "router";
  if (entry === "router") services.push(service("router", names));
  const tls = `(keypair = (privateKey = embed "key.pem", certificateChain = embed "cert.pem"), minVersion = tls1Dot3)`;
  return `using Workerd = import "/workerd/workerd.capnp";
const config :Workerd.Config = (
  services = [${services.join(",\n")}],
  sockets = [(name = "https", address = "127.0.0.1:0", https = (tlsOptions = ${tls}), service = "${entry}")],
);`;
}

function service(name: string, callees: string[]): string {
  return `(name = "${name}", worker = (
    modules = [(name = "main.js", esModule = embed "${name}.js")],
    bindings = [${callees.map((callee) => `(name = "${callee}", service = "${callee}")`).join(", ")}],
    compatibilityDate = "${workerdPackage().compatibilityDate}"))`;
}
