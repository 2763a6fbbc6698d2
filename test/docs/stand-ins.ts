// What a sample gets in place of hardware, other machines and other people. All of it is on loopback.
import { randomInt } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, symlinkSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { loadProviderKey } from "../../sdk/home/key-file.js";
import { startHost } from "../../sdk/host/start.js";
import { toHex } from "../../sdk/protocol/bytes.js";
import { generateKeyLine, parseKeyLine } from "../../sdk/protocol/provider-key.js";
import { forgeCollateral } from "../support/forged-collateral.js";
import { forgeQuote, makeChain } from "../support/forged-quote.js";
import { installRelease } from "../support/realms.js";
import type { Sandbox } from "../support/sandbox.js";

const FIRST_MACHINE = "faas";

export class StandIns {
  readonly #sandbox: Sandbox;
  readonly #ports = new Map<string, number>();

  constructor(sandbox: Sandbox) {
    this.#sandbox = sandbox;
  }

  /** Makes the files and the variables that a page's samples mention. */
  async provide(code: string): Promise<Record<string, string>> {
    const sandbox = this.#sandbox;
    const variables: Record<string, string> = { PROVIDER: (await loadProviderKey()).provider };
    for (const member of ["ANN", "BOB", "EVE"]) {
      const line = (variables[`${member}_KEY`] = await generateKeyLine());
      variables[member] = toHex((await parseKeyLine(line, member)).publicKey);
    }
    if (code.includes("$NEXT_RELEASE")) {
      const { command, measurement } = installRelease(join(sandbox.root, "next"), "next");
      mkdirSync((variables.NEXT_RELEASE = join(sandbox.root, "next", "bin")));
      symlinkSync(command, join(variables.NEXT_RELEASE, "tfaas"));
      variables.TO = measurement;
    }
    if (code.includes("quote.bin")) {
      const chain = await makeChain();
      sandbox.write("quote.bin", await forgeQuote(chain));
      sandbox.write("collateral.json", JSON.stringify(await forgeCollateral(chain)));
    }
    return variables;
  }

  /** A sample's text, as it can run here. */
  async apply(text: string, machine = FIRST_MACHINE): Promise<string> {
    const { root } = this.#sandbox;
    if (text.includes("prod.example")) {
      const { status } = await startHost({ dataDir: join(root, "prod") });
      text = text.replace(/prod\.example(:443)?/g, status.address);
    }
    text = text.replaceAll(`${FIRST_MACHINE}.example:8443`, `127.0.0.1:${await this.#port(FIRST_MACHINE, "8443")}`);
    for (const shown of ["8443", "8787", "9090"]) {
      text = text.replace(new RegExp(`\\b${shown}\\b`, "g"), String(await this.#port(machine, shown)));
    }
    return text
      .replaceAll("0.0.0.0", "127.0.0.1")
      .replaceAll("/srv/tfaas", join(root, machine))
      .replace(/(--mode |"mode": ")sgx/g, "$1emulated")
      .replace(/tfaas host init(?!.*--mode)/g, "$& --mode emulated");
  }

  async #port(machine: string, shown: string): Promise<number> {
    const key = `${machine}:${shown}`;
    while (!this.#ports.has(key)) {
      // Below those that the kernel hands out, so that no other test takes it before the sample does.
      const port = randomInt(10_000, 30_000);
      if (![...this.#ports.values()].includes(port) && (await isFree(port))) this.#ports.set(key, port);
    }
    return this.#ports.get(key);
  }
}

async function isFree(port: number): Promise<boolean> {
  const server = createServer().listen(port, "127.0.0.1");
  try {
    await once(server, "listening");
    await once(server.close(), "close");
    return true;
  } catch {
    return false;
  }
}
