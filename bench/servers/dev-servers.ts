// The two commands that serve a handler and reload it, each set up to use no network but loopback.
import { readFileSync } from "node:fs";
import manifest from "../../package.json";
import { inRepo } from "../../scripts/lib/paths.js";

export interface DevServer {
  name: string;
  /** For Node. Each prints "Ready on" and its URL. */
  args: string[];
  env: Record<string, string>;
}

const wranglerFolder = inRepo("bench/node_modules/wrangler");

export const wranglerVersion = (): string =>
  (JSON.parse(readFileSync(`${wranglerFolder}/package.json`, "utf8")) as { version: string }).version;

export const tfaasDev = (handler: string): DevServer => ({
  name: "tfaas",
  args: [inRepo(manifest.bin.tfaas), "dev", handler, "--port", "0"],
  env: {},
});

export const wranglerDev = (handler: string): DevServer => ({
  name: "wrangler",
  args: [
    ...[`${wranglerFolder}/bin/wrangler.js`, "dev", handler, "--compatibility-date", "2026-12-01"],
    ...["--ip", "127.0.0.1", "--port", "0", "--inspector-ip", "127.0.0.1", "--inspector-port", "0"],
  ],
  env: {
    WRANGLER_SEND_METRICS: "false",
    WRANGLER_NO_SKILLS_UPDATE_PROMPTS: "true",
    WRANGLER_SEND_ERROR_REPORTS: "false",
    // The banner looks for a newer release.
    WRANGLER_HIDE_BANNER: "true",
    CLOUDFLARE_CF_FETCH_ENABLED: "false",
  },
});
