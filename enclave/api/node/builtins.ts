import { codedError } from "./errors.js";
import { unavailableModule, unavailableNames } from "./unavailable/index.js";

/** Where each module is: the default export of a file under node/, or a member of that. */
const offered: Record<string, [file: string, member?: string]> = {
  _stream_duplex: ["stream/index", "Duplex"],
  _stream_passthrough: ["stream/index", "PassThrough"],
  _stream_readable: ["stream/index", "Readable"],
  _stream_transform: ["stream/index", "Transform"],
  _stream_writable: ["stream/index", "Writable"],
  assert: ["assert/index"],
  "assert/strict": ["assert/index", "strict"],
  async_hooks: ["async-hooks"],
  buffer: ["buffer/index"],
  console: ["console"],
  constants: ["constants"],
  crypto: ["crypto/index"],
  diagnostics_channel: ["diagnostics-channel"],
  events: ["events"],
  http: ["http/index"],
  https: ["https"],
  module: ["module"],
  os: ["os"],
  path: ["path/index"],
  "path/posix": ["path/index"],
  "path/win32": ["path/index", "win32"],
  perf_hooks: ["perf-hooks"],
  process: ["process/index"],
  punycode: ["punycode"],
  querystring: ["querystring"],
  readline: ["readline"],
  "readline/promises": ["readline", "promises"],
  stream: ["stream/index"],
  "stream/consumers": ["stream/consumers"],
  "stream/promises": ["stream/index", "promises"],
  "stream/web": ["stream/web"],
  string_decoder: ["string-decoder"],
  sys: ["util/index"],
  timers: ["timers/index"],
  "timers/promises": ["timers/promises"],
  tty: ["tty"],
  url: ["url/index"],
  util: ["util/index"],
  "util/types": ["util/types"],
  zlib: ["zlib/index"],
};

export function builtinNames(): string[] {
  return [...Object.keys(offered), ...unavailableNames()].sort();
}

/** Undefined if Node has no such module. */
export function findBuiltin(id: string): unknown {
  const name = id.replace(/^node:/, "");
  const place = Object.hasOwn(offered, name) ? offered[name] : undefined;
  if (!place) return unavailableModule(name);
  const [file, member] = place;
  const module = (natives.load(`node/${file}`) as { default: Record<string, unknown> }).default;
  return member === undefined ? module : module[member];
}

/** A bundle's `require`. */
export function requireBuiltin(id: string): unknown {
  const module = findBuiltin(id);
  if (module !== undefined) return module;
  throw codedError(Error, "MODULE_NOT_FOUND", `Cannot find module '${id}': it is not in the function's bundle`);
}
