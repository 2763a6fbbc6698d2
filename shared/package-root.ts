import { readFileSync } from "node:fs";
import { dirname } from "node:path";

// A package can resolve its own name, from its source and from its build alike.
const manifestPath = require.resolve("tfaas/package.json");

/** The folder that holds this package's package.json, as in `join(packageRoot, "dist/native/bin")`. */
export const packageRoot: string = dirname(manifestPath);

/** This package's version, such as `"0.1.0"`. */
export const packageVersion: string = (JSON.parse(readFileSync(manifestPath, "utf8")) as { version: string }).version;
