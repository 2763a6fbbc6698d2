// V8 compiles on the function's own thread, so nothing is gained by starting before the last byte.
import { Response } from "./http/response.js";

declare const WebAssembly: {
  compile(bytes: ArrayBuffer, options: unknown): Promise<object>;
  instantiate(bytes: ArrayBuffer, imports: unknown, options: unknown): Promise<object>;
};

export async function compileStreaming(source: unknown, options?: unknown): Promise<object> {
  return WebAssembly.compile(await moduleBytes(await source), options);
}

export async function instantiateStreaming(source: unknown, imports?: unknown, options?: unknown): Promise<object> {
  return WebAssembly.instantiate(await moduleBytes(await source), imports, options);
}

function moduleBytes(response: unknown): Promise<ArrayBuffer> {
  if (!(response instanceof Response)) throw new TypeError("Expected a Response, or a promise of one");
  if (response.headers.get("content-type")?.toLowerCase() !== "application/wasm") {
    throw new TypeError("The response's Content-Type must be application/wasm");
  }
  if (!response.ok) throw new TypeError(`The response's status is ${response.status}`);
  return response.arrayBuffer();
}
