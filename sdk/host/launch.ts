import { spawn, type ChildProcess } from "node:child_process";
import { closeSync, fstatSync, openSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { reasonOf, TfaasError } from "../errors.js";
import { modeArguments, type ModeOptions } from "./mode.js";
import { nativeProgram } from "./programs.js";

const EXIT_FOLDER_BUSY = 3;
const READY_TIMEOUT_MS = 60_000;

export interface HostProcess {
  child: ChildProcess;
  /** How it ended: "exit status 1", "SIGKILL", or `undefined` for a clean stop. */
  ended: Promise<string | undefined>;
}

export interface LaunchOptions extends ModeOptions {
  /** An attached host logs to this process's stderr and ends with it. By default it logs to a file and outlives it. */
  isAttached?: boolean | undefined;
  /** It logs to a file, and ends with this process. */
  isTemporary?: boolean | undefined;
  /** It ends, and removes its folder, when its stdin closes. So it never outlives this process. */
  isDisposable?: boolean;
  /** How the message of a failure begins. */
  failure?: string;
  /** For a host that joins: takes its application to the realm, and gives the grant. */
  carry?: (application: Uint8Array) => Promise<Uint8Array>;
}

/** Runs `tfaas-host` once, until it is ready. Gives `undefined` if another host holds the folder. */
export async function launch(
  dataDir: string,
  args: string[],
  options: LaunchOptions = {},
): Promise<HostProcess | undefined> {
  const { isAttached = false, isDisposable = false, failure = "The host did not start" } = options;
  const program = nativeProgram("tfaas-host");
  const allArgs = [
    ...args,
    ...(isDisposable ? ["--disposable", "yes"] : []),
    ...(await modeArguments(dataDir, options)),
  ];
  const logPath = join(dataDir, "host.log");
  const log = isAttached ? undefined : openSync(logPath, "a", 0o600);
  const logStart = log === undefined ? 0 : fstatSync(log).size;
  const child = spawn(program, ["--data-dir", dataDir, ...(isAttached ? [] : ["--log-file", logPath]), ...allArgs], {
    cwd: dataDir,
    // The host is untrusted, and the environment may hold TFAAS_KEY.
    env: {},
    // Even when attached, or Ctrl-C would reach it twice: from the terminal, and through this process.
    detached: true,
    stdio: [options.carry || isDisposable ? "pipe" : "ignore", "pipe", log ?? "inherit"],
  });
  if (log !== undefined) closeSync(log);
  const ended = endOf(child);
  if (isAttached || options.isTemporary) tieToThisProcess(child);

  const report = await firstReport(child, options);
  if (report !== undefined && report.error === undefined) {
    if (!isAttached) child.unref();
    return { child, ended };
  }
  const ending = await ended;
  if (child.exitCode === EXIT_FOLDER_BUSY) return undefined;
  const logged = isAttached ? "" : readFileSync(logPath).subarray(logStart).toString().trim().slice(-2_000);
  const reason = report?.error ?? `it ended before it was ready (${ending ?? "stopped"}). ${logged}`;
  throw new TfaasError(
    "UNAVAILABLE",
    `${failure}: ${reason.trim()}${isAttached || isDisposable ? "" : `\nIts log is ${logPath}`}`,
  );
}

function endOf(child: ChildProcess): HostProcess["ended"] {
  return new Promise((resolve) => {
    child.on("error", (error) => resolve(reasonOf(error)));
    child.on("exit", (code, signal) => resolve(signal ?? (code === 0 ? undefined : `exit status ${code}`)));
  });
}

/** The one line that a host prints, besides any application. Nothing if it dies first. */
async function firstReport(child: ChildProcess, { carry }: LaunchOptions): Promise<{ error?: string } | undefined> {
  let isLate = false;
  const timer = setTimeout(() => (isLate = child.kill("SIGKILL")), READY_TIMEOUT_MS);
  try {
    for await (const line of child.stdout ? createInterface(child.stdout) : []) {
      const report = JSON.parse(line) as { error?: string; application?: string };
      if (report.application === undefined || !carry) return report;
      const grant = await carry(Buffer.from(report.application, "hex")).catch(reasonOf);
      // Without a grant, the host gives up by itself.
      child.stdin?.on("error", () => undefined).end(typeof grant === "string" ? undefined : grant);
      if (typeof grant === "string") return { error: grant };
    }
    return isLate ? { error: `it was not ready within ${READY_TIMEOUT_MS / 1000} s.` } : undefined;
  } catch (error) {
    child.kill("SIGKILL");
    return { error: `its report is malformed (${reasonOf(error)}). Install tfaas again.` };
  } finally {
    clearTimeout(timer);
    child.stdout?.destroy();
  }
}

/** No handler runs when this process is killed, but its pipes close: a shell waits for that, and stops the host. */
function tieToThisProcess(child: ChildProcess): void {
  if (child.pid === undefined) return;
  const guard = spawn("/bin/sh", ["-c", 'read -r _; kill "$0"', String(child.pid)], {
    env: {},
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  guard.on("error", () => child.kill());
  child.on("exit", () => guard.kill("SIGKILL"));
}
