// The function's side of enclave/engine/events.h, which documents each event and effect.

export enum EventKind {
  Call,
  Request,
  Response,
  Input,
  Room,
  Abort,
  Expire,
  Wake,
}

export enum EffectKind {
  Read,
  ReadAll,
  Write,
  End,
  StartStream,
  Throw,
  Refuse,
  Linger,
  Forget,
  Fetch,
  WakeAt,
  Log,
  Invoke,
  Tag,
  State,
}

export type Data = string | Uint8Array;
export type Module = (natives: Natives, module: { exports: unknown }, exports: unknown, require: Require) => void;
export type Require = (name: string) => unknown;
export type Bundle = (module: { exports: unknown }, exports: unknown, require: Require) => void;

/** See natives.cc in enclave/engine/ and in enclave/quickjs/. */
export interface Natives {
  emit: (kind: EffectKind, id: number, number: number, text: string, data?: Data) => void;
  compileBundle: () => Bundle;
  compileModule: (name: string) => Module;
  findOp: (name: string) => unknown;
  isRecorded: () => boolean;
  readKvNamespaces: () => string[];
  readManifest: () => [name: string, memoryMb: number, timeoutMs: number, ...vars: [string, string][]];
  readSecrets: () => [name: string, value: string][];
  getContinuationPreservedEmbedderData: () => unknown;
  setContinuationPreservedEmbedderData: (data: unknown) => void;

  /** Set by bootstrap.ts. Loads a module by its path, such as "web/url". */
  load: Require;

  // Set by main.ts, and called by the engine.
  onEvent: (kind: EventKind, id: number, number: number, text: string, data: Data) => void;
  onRejection: (promise: Promise<unknown>, isUnhandled: boolean, reason: unknown) => void;
  afterRejections: () => void;
  /** The lean engine's. The message for reading a global that only V8 has. */
  explainAbsence: (name: string) => string | undefined;
}

declare global {
  /** A parameter of each module, not a global: a function's code cannot name it. */
  const natives: Natives;
}
