import { lacks } from "../absent.js";

export function toRequest(): never {
  throw new TypeError(lacks("A fetch handler"));
}
