// A fixed machine with one core, and the function's own memory. Nothing here comes from the real one.
import { readManifest } from "../core/manifest.js";
import { errno, signals } from "./constants.js";
import { process } from "./process/index.js";

const memoryBytes = () => readManifest().memoryMb * 2 ** 20;

export default {
  EOL: "\n",
  devNull: "/dev/null",
  constants: { errno, signals },
  arch: () => process.arch,
  platform: () => process.platform,
  machine: () => "x86_64",
  type: () => "Linux",
  release: () => "0.0.0",
  version: () => "tfaas",
  endianness: () => "LE",
  hostname: () => "localhost",
  homedir: () => "/",
  tmpdir: () => "/tmp",
  userInfo: () => ({ uid: 1000, gid: 1000, username: "function", homedir: "/", shell: null }),
  availableParallelism: () => 1,
  cpus: () => [{ model: "unknown", speed: 0, times: { user: 0, nice: 0, sys: 0, idle: 0, irq: 0 } }],
  loadavg: () => [0, 0, 0],
  getPriority: () => 0,
  uptime: () => process.uptime(),
  totalmem: memoryBytes,
  freemem: memoryBytes,
  networkInterfaces: () => ({}),
};
