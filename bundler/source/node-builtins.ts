// Node's own modules. None is bundled: the enclave's `require` gives them. A test holds these lists to the
// enclave's. They are written out, as `module.builtinModules` would tie the hash to the version of Node that builds.

export const OFFERED_BUILTINS: ReadonlySet<string> = new Set(
  `_stream_duplex _stream_passthrough _stream_readable _stream_transform _stream_writable assert assert/strict
  async_hooks buffer console constants crypto diagnostics_channel events http https module os path path/posix
  path/win32 perf_hooks process punycode querystring readline readline/promises stream stream/consumers
  stream/promises stream/web string_decoder sys timers timers/promises tty url util util/types zlib`.split(/\s+/),
);

/** They can be imported, and throw when used. */
export const UNAVAILABLE_BUILTINS: ReadonlySet<string> = new Set(
  `child_process cluster dgram dns dns/promises domain fs fs/promises http2 inspector inspector/promises net repl
  sqlite test tls trace_events v8 vm wasi worker_threads`.split(/\s+/),
);

/** Without the prefix, these are packages. */
const PREFIX_ONLY = ["sqlite", "test"];

export interface Builtin {
  /** Without `node:`. */
  builtin: string;
}

export function findBuiltin(request: string): Builtin | undefined {
  const builtin = request.replace(/^node:/, "");
  const isKnown = OFFERED_BUILTINS.has(builtin) || UNAVAILABLE_BUILTINS.has(builtin);
  return isKnown && !PREFIX_ONLY.includes(request) ? { builtin } : undefined;
}
