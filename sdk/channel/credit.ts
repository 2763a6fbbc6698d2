// The arithmetic of back-pressure, the same in both directions. proto/tfaas/channel.proto states the rule.

export const WINDOW_COST = 256 * 1024;
export const MAX_INPUT_CHUNK_BYTES = 64 * 1024;

export const costOf = (payload: Uint8Array): number => payload.length + 64;
