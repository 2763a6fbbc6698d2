// The function's side of enclave/engine/engine.h, which documents each event and effect.

export const enum EventKind {
  Call,
  Wake,
  Expire,
}

export const enum EffectKind {
  Return,
  Throw,
  RefuseInput,
  WakeAt,
}

export type Data = string | Uint8Array;
export type Bundle = (module: { exports: unknown }, exports: unknown, require: (name: string) => unknown) => void;

/** See enclave/engine/natives.cc. */
export interface Natives {
  emit: (kind: EffectKind, call: number, number: number, text: string, data?: Data) => void;
  compileBundle: () => Bundle;
  readManifest: () => [name: string, memoryMb: number, timeoutMs: number, ...vars: [string, string][]];
  getContinuationPreservedEmbedderData: () => unknown;
  setContinuationPreservedEmbedderData: (data: unknown) => void;

  // Set by bootstrap.ts, and called by the engine.
  onEvent: (kind: EventKind, call: number, text: string, data: Data) => void;
  onRejection: (promise: Promise<unknown>, isUnhandled: boolean, reason: unknown) => void;
  afterRejections: () => void;
}

declare global {
  /** A parameter of the script, not a global: a function's code cannot name it. */
  const natives: Natives;
}
