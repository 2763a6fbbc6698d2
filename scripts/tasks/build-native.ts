import { buildNative } from "../native/build.js";
import { main as buildJs } from "./build-js.js";

/** Builds the native programs, then the JavaScript, which holds the enclave's measurement. */
export async function main(): Promise<void> {
  await buildNative();
  await buildJs();
}
