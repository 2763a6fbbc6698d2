import { resolve } from "node:path";
import manifest from "../package.json";
import { packageRoot, packageVersion } from "./package-root.js";

it("finds the package's folder and version", () => {
  expect(packageRoot).toBe(resolve(__dirname, ".."));
  expect(packageVersion).toBe(manifest.version);
});
