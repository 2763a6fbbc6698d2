import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium, type Browser } from "playwright-core";

const NAMES = ["chromium", "chromium-browser", "google-chrome"];
// Without these it calls home as it starts. The last lets it reach loopback alone.
const FLAGS = [
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--disable-quic",
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];

const folders = (process.env["PATH"] ?? "").split(delimiter);
const executablePath =
  process.env["CHROMIUM"] || folders.flatMap((folder) => NAMES.map((name) => join(folder, name))).find(existsSync);

if (!executablePath) {
  process.stderr.write("\n*** SKIPPED: no test ran in a browser. Install chromium, or name one with CHROMIUM. ***\n\n");
}

export const describeInBrowser = executablePath ? describe : describe.skip;
export const launchChromium = (): Promise<Browser> => chromium.launch({ executablePath, args: FLAGS });
