// Only what reads secrets and vars. With no `versions.node`, packages take the paths that they take in a browser.
import { readEnvironment } from "../../../core/manifest.js";

export const process = { env: readEnvironment() };
