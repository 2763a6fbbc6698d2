import { fetchSource } from "./source-distribution.js";

// llhttp's makers publish no package of its generated C. This source distribution vendors it.
const httptools = {
  name: "httptools",
  version: "0.9.0",
  sha256: "d484ebb7e3a3f3597b0f645fbd1b85633674ca808c1f5ba11c2caf7c66f5c8b6",
};

/** Fetches llhttp's source, once, and gives the folder that holds its include/ and src/. */
export function installLlhttp(): Promise<string> {
  return fetchSource("llhttp", httptools, "vendor/llhttp");
}
