import { readManifest } from "../core/manifest.js";

export const process = { env: readManifest().vars };
