import { fetchSource } from "./source-distribution.js";

// conda-forge's hiredis has no TLS. Its makers' Python package vendors all of hiredis 1.3.0.
const hiredisPy = {
  name: "hiredis",
  version: "3.3.0",
  sha256: "105596aad9249634361815c574351f1bd50455dc23b537c2940066c4a9dea685",
};

/** Fetches hiredis's source, once, and gives its folder. */
export function installHiredis(): Promise<string> {
  return fetchSource("hiredis", hiredisPy, "vendor/hiredis");
}
