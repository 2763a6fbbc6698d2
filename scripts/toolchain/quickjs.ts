import { fetchSource } from "./source-distribution.js";

// QuickJS-ng's makers publish no package of its source. This source distribution vendors 0.17.0.
const wrapper = {
  name: "quickjs-ng",
  version: "0.17.0.2",
  sha256: "43d2e48272208721a7aaea8e3f02d4b9318f12ef20cc4f5421b59d9a470706ef",
};

/** Fetches QuickJS's source, once, and gives its folder. */
export function installQuickJs(): Promise<string> {
  return fetchSource("quickjs", wrapper, "upstream-quickjs");
}
