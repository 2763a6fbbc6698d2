import { makeConsole } from "./methods.js";
import { log } from "./output.js";

export const console = Object.defineProperty(makeConsole(log), Symbol.toStringTag, {
  value: "console",
  configurable: true,
});
