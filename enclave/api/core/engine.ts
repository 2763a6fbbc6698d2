// What only V8 needs or has. enclave/api/lean/ has the other engine's.
import { v8Globals } from "../web/v8-globals.js";
import { defineLazily, installGlobals } from "./globals.js";
import { makeRepeatable } from "./repeatable.js";
import { timerGlobals } from "./timers.js";

export function prepareEngine(): void {
  Object.assign(globalThis, timerGlobals);
  installGlobals(v8Globals);
  // It would wait on a list that all isolates share, and on a timer that no scheduler sees.
  Reflect.deleteProperty(Atomics, "waitAsync");
}

export function prepareForBundle(): void {
  // V8 leaves WebAssembly out of a snapshot, so this waits until an isolate has started.
  const namespace = Reflect.get(globalThis, "WebAssembly") as object;
  for (const name of ["compileStreaming", "instantiateStreaming"]) defineLazily(name, "web/wasm-streaming", namespace);
  if (natives.isRecorded()) makeRepeatable();
}
