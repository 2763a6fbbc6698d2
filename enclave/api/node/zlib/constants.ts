// The numbers of zlib.h and of Brotli's headers, and the limits that Node puts on options.

/** Names that count up from `first`. */
function counted<Prefix extends string, const Name extends string>(prefix: Prefix, names: Name[], first = 0) {
  const entries = names.map((name, index) => [prefix + name, first + index]);
  return Object.fromEntries(entries) as Record<`${Prefix}${Name}`, number>;
}

const statuses = counted(
  "Z_",
  ["VERSION_ERROR", "BUF_ERROR", "MEM_ERROR", "DATA_ERROR", "STREAM_ERROR", "ERRNO", "OK", "STREAM_END", "NEED_DICT"],
  -6,
);

/** From name to number, and back. */
export const codes: Record<string, string | number> = Object.freeze({
  ...statuses,
  ...Object.fromEntries(Object.entries(statuses).map(([name, value]) => [value, name])),
});

export const constants = Object.freeze({
  ...statuses,
  ...counted("Z_", ["NO_FLUSH", "PARTIAL_FLUSH", "SYNC_FLUSH", "FULL_FLUSH", "FINISH", "BLOCK"]),
  ...counted("Z_", ["DEFAULT_STRATEGY", "FILTERED", "HUFFMAN_ONLY", "RLE", "FIXED"]),
  ...counted("Z_", ["DEFAULT_COMPRESSION", "NO_COMPRESSION", "BEST_SPEED"], -1),
  ...counted("", ["DEFLATE", "INFLATE", "GZIP", "GUNZIP", "DEFLATERAW", "INFLATERAW", "UNZIP"], 1),
  Z_BEST_COMPRESSION: 9,
  Z_MIN_WINDOWBITS: 8,
  Z_MAX_WINDOWBITS: 15,
  Z_DEFAULT_WINDOWBITS: 15,
  Z_MIN_CHUNK: 64,
  Z_MAX_CHUNK: Infinity,
  Z_DEFAULT_CHUNK: 16 * 1024,
  Z_MIN_MEMLEVEL: 1,
  Z_MAX_MEMLEVEL: 9,
  Z_DEFAULT_MEMLEVEL: 8,
  Z_MIN_LEVEL: -1,
  Z_MAX_LEVEL: 9,
  Z_DEFAULT_LEVEL: -1,

  ...counted("BROTLI_", ["DECODE", "ENCODE"], 8),
  ...counted("BROTLI_OPERATION_", ["PROCESS", "FLUSH", "FINISH", "EMIT_METADATA"]),
  ...counted("BROTLI_MODE_", ["GENERIC", "TEXT", "FONT"]),
  ...counted("BROTLI_PARAM_", ["MODE", "QUALITY", "LGWIN", "LGBLOCK", "DISABLE_LITERAL_CONTEXT_MODELING"]),
  ...counted("BROTLI_PARAM_", ["SIZE_HINT", "LARGE_WINDOW", "NPOSTFIX", "NDIRECT"], 5),
  ...counted("BROTLI_DECODER_PARAM_", ["DISABLE_RING_BUFFER_REALLOCATION", "LARGE_WINDOW"]),
  BROTLI_DEFAULT_MODE: 0,
  BROTLI_MIN_QUALITY: 0,
  BROTLI_MAX_QUALITY: 11,
  BROTLI_DEFAULT_QUALITY: 11,
  BROTLI_MIN_WINDOW_BITS: 10,
  BROTLI_MAX_WINDOW_BITS: 24,
  BROTLI_LARGE_MAX_WINDOW_BITS: 30,
  BROTLI_DEFAULT_WINDOW: 22,
  BROTLI_MIN_INPUT_BLOCK_BITS: 16,
  BROTLI_MAX_INPUT_BLOCK_BITS: 24,
});
