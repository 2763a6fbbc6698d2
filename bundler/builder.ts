// The bundler in a process of its own. It loads while its parent starts an enclave, stays warm between builds, and
// keeps webpack and swc out of a test runner's sandbox, where they load slowly and count as open handles.
import { fork, type ChildProcess } from "node:child_process";
import { join } from "node:path";
import { reasonOf, TfaasError, type TfaasErrorCode } from "../sdk/errors.js";
import { packageRoot } from "../shared/package-root.js";
import type { Bundle, BundleOptions } from "./index.js";

export interface BuildRequest {
  id: number;
  file: string;
  options: BundleOptions;
}

export type BuildReply = {
  id: number;
  /** As `Sources.inputs`. A failed build has them too. */
  inputs: string[];
} & ({ bundle: Bundle } | { error: { code: TfaasErrorCode; message: string } });

type Outcome = { inputs: string[] } & ({ bundle: Bundle } | { error: TfaasError });

export type BuildResult = Outcome & { startMs: number };

/** It keeps Node alive only during a build, and its process ends with this one. */
export class Builder {
  readonly #waiting = new Map<number, (outcome: Outcome) => void>();
  #running: { child: ChildProcess; ended: Promise<void> } | undefined = this.#start();
  #lastId = 0;

  /** `file` is an absolute path. */
  async build(file: string, options: BundleOptions = {}): Promise<BuildResult> {
    const { child } = (this.#running ??= this.#start());
    const startMs = Date.now();
    const request: BuildRequest = { id: ++this.#lastId, file, options };
    child.ref();
    // If it cannot be sent, the process has ended, and that fails the build.
    child.send(request, () => undefined);
    return { startMs, ...(await new Promise<Outcome>((resolve) => this.#waiting.set(request.id, resolve))) };
  }

  async stop(): Promise<void> {
    this.#running?.child.ref();
    this.#running?.child.kill("SIGKILL");
    await this.#running?.ended;
  }

  #start(): { child: ChildProcess; ended: Promise<void> } {
    const child = fork(join(packageRoot, "dist/bundler/builder-process.js"), [], {
      execArgv: [],
      // It makes no connection, and Node is slow to read these.
      env: { ...process.env, NODE_EXTRA_CA_CERTS: undefined },
      serialization: "advanced",
      // Ctrl-C is for the parent to handle.
      detached: true,
      stdio: ["ignore", "ignore", "ignore", "ipc"],
    });
    child.on("message", (reply: BuildReply) => {
      const outcome = "bundle" in reply ? reply : { error: new TfaasError(reply.error.code, reply.error.message) };
      this.#waiting.get(reply.id)?.({ inputs: reply.inputs, ...outcome });
      this.#waiting.delete(reply.id);
      if (this.#waiting.size === 0 && !child.killed) child.unref();
    });
    child.unref();
    child.channel?.unref();
    const ended = new Promise<string>((resolve) => {
      child.on("error", (error) => resolve(reasonOf(error)));
      child.on("close", (code, signal) => resolve(signal ?? `exit status ${code}`));
    });
    return { child, ended: ended.then((how) => this.#failAll(how)) };
  }

  #failAll(how: string): void {
    this.#running = undefined;
    const message = `The bundler's process ended (${how}). "tfaas build" on the same file shows why.`;
    for (const settle of this.#waiting.values()) settle({ inputs: [], error: new TfaasError("BUILD_FAILED", message) });
    this.#waiting.clear();
  }
}
