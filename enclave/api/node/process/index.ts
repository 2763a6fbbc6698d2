// A function is told that it runs on Node, as packages parse `version` and `versions.node` without checking them.
// All else is fixed: nothing here comes from the machine.
import { now } from "../../core/call.js";
import { readEnvironment, readManifest } from "../../core/manifest.js";
import { findBuiltin } from "../builtins.js";
import { withLazy } from "../define.js";
import { notOffered } from "../errors.js";
import { EventEmitter } from "../event-emitter.js";
import { nextTick } from "./next-tick.js";
import { makeInput, makeOutput } from "./stdio.js";

const nodeVersion = "22.20.0";
const startedAtMs = now();
const { memoryMb } = readManifest();

function hrtime([sinceSeconds, sinceNanoseconds]: [number, number] = [0, 0]): [number, number] {
  const nanoseconds = Number(hrtime.bigint() - BigInt(sinceSeconds) * 1_000_000_000n) - sinceNanoseconds;
  return [Math.floor(nanoseconds / 1e9), nanoseconds % 1e9];
}
hrtime.bigint = () => BigInt(now()) * 1_000_000n;

function emitWarning(warning: string | Error, type?: unknown, code?: unknown): void {
  const options = (typeof type === "object" ? { ...type } : { type, code }) as { type?: unknown; code?: unknown };
  const name = typeof options.type === "string" ? options.type : "Warning";
  const details = typeof options.code === "string" ? { name, code: options.code } : { name };
  const error = typeof warning === "string" ? Object.assign(new Error(warning), details) : warning;
  nextTick(() => emitter.emit("warning", error));
}

function refuse(name: string, reason: string) {
  return (): never => {
    throw notOffered(`process.${name}`, reason);
  };
}

const emitter = new (class process extends EventEmitter {})();
Object.defineProperty(emitter, Symbol.toStringTag, { value: "process", writable: true, configurable: true });

export const process = withLazy(
  Object.assign(emitter, {
    env: readEnvironment(),
    title: "tfaas",
    version: `v${nodeVersion}`,
    versions: { node: nodeVersion, v8: "14.6.0" },
    release: { name: "node" },
    features: { inspector: false },
    config: { variables: {} },
    platform: "linux",
    arch: "x64",
    pid: 1,
    ppid: 0,
    argv: ["node", "/index.js"],
    argv0: "node",
    execArgv: [],
    execPath: "/node",
    exitCode: undefined,
    cwd: () => "/",
    umask: () => 0o22,
    uptime: () => (now() - startedAtMs) / 1000,
    hrtime,
    nextTick,
    emitWarning,
    getBuiltinModule: (id: string) => findBuiltin(id),
    constrainedMemory: () => memoryMb * 2 ** 20,
    // Zeros in place of an error, as loggers and metrics ask in passing.
    memoryUsage: Object.assign(() => ({ rss: 0, heapTotal: 0, heapUsed: 0, external: 0, arrayBuffers: 0 }), {
      rss: () => 0,
    }),
    cpuUsage: () => ({ user: 0, system: 0 }),
    chdir: refuse("chdir", "an enclave has no file system"),
    exit: refuse("exit", "other calls share the instance, so return or throw instead"),
    abort: refuse("abort", "other calls share the instance, so throw instead"),
    kill: refuse("kill", "an enclave has no other processes"),
    binding: refuse("binding", "an enclave has none of Node's internals"),
    dlopen: refuse("dlopen", "an enclave cannot load native addons"),
  }),
  { stdin: () => makeInput(), stdout: () => makeOutput(1), stderr: () => makeOutput(2) },
);

export default process;
