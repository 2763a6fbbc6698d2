// The commands, as `tfaas --help` lists them. Only the one that is run is loaded, so that each starts quickly.
import type { Command } from "commander";

type Adder = (program: Command) => void;

/** A name, a few words on what it does, and the function that adds it to the program. */
type Entry = [name: string, summary: string, load: () => Promise<Adder>];

// prettier-ignore
export const COMMAND_GROUPS: Record<string, Entry[]> = {
  "Write:": [
    ["init", "make a project with a handler and a test", async () => (await import("./commands/init.js")).addInit],
    ["dev", "serve a function, and reload at each save", async () => (await import("./commands/dev.js")).addDev],
    ["build", "build functions and print their hashes", async () => (await import("./commands/build.js")).addBuild],
  ],
  "Deploy:": [
    ["deploy", "build functions and deploy them", async () => (await import("./commands/deploy.js")).addDeploy],
    ["list", "list your functions", async () => (await import("./commands/list.js")).addList],
    ["logs", "show what a function has logged", async () => (await import("./commands/logs.js")).addLogs],
    ["replay", "run recorded calls again, on old code or new", async () => (await import("./commands/replay.js")).addReplay],
    ["secret", "keep values for your functions", async () => (await import("./commands/secret.js")).addSecret],
    ["kv", "read and change a function's state", async () => (await import("./commands/kv.js")).addKv],
    ["versions", "list a function's versions", async () => (await import("./commands/versions.js")).addVersions],
    ["rollback", "go back to an earlier version", async () => (await import("./commands/rollback.js")).addRollback],
    ["usage", "show what your functions used", async () => (await import("./commands/usage.js")).addUsage],
    ["delete", "delete a function", async () => (await import("./commands/delete.js")).addDelete],
    ["domain", "serve functions under your own names", async () => (await import("./commands/domain.js")).addDomain],
  ],
  "Call:": [
    ["invoke", "call a function", async () => (await import("./commands/invoke.js")).addInvoke],
    ["attest", "show what a host can prove", async () => (await import("./commands/attest.js")).addAttest],
    ["lock", "pin a host and functions in tfaas.lock", async () => (await import("./commands/lock.js")).addLock],
  ],
  "Control access:": [
    ["token", "let others call one private function", async () => (await import("./commands/token.js")).addToken],
    ["key", "create and revoke further keys", async () => (await import("./commands/key.js")).addKey],
    ["whoami", "show your provider id and key", async () => (await import("./commands/whoami.js")).addWhoami],
  ],
  "Operate:": [
    ["host", "run a host on this machine", async () => (await import("./commands/host.js")).addHost],
    ["doctor", "say what this machine lacks", async () => (await import("./commands/doctor.js")).addDoctor],
  ],
  "Audit:": [
    ["measure", "measure this package's enclave", async () => (await import("./commands/measure.js")).addMeasure],
    ["verify", "check evidence, offline", async () => (await import("./commands/verify.js")).addVerify],
  ],
};
