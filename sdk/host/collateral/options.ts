import { join, resolve } from "node:path";
import { packageRoot } from "../../../shared/package-root.js";
import { TfaasError } from "../../errors.js";

const API_PATH = "/sgx/certification/v4/";
export const INTEL_PCS = `https://api.trustedservices.intel.com${API_PATH}`;

/** Takes a service's origin, or its whole `pccs_url`. Gives the URL that the API's paths are relative to. */
export function parsePccsUrl(text: string): string {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  const refusal = (cause: string) =>
    new TfaasError("BAD_INPUT", `--pccs ${cause}. Give a URL such as https://pccs.example:8081${API_PATH}.`);
  if (url?.protocol !== "https:" && url?.protocol !== "http:") throw refusal("is not an HTTP or HTTPS URL");
  // It shows in the list of processes, and in the log.
  if (url.username || url.password || url.search) throw refusal("takes no user, password or query");
  const [, prefix = "", version = "4"] = /^(.*?)(?:\/sgx\/certification\/v(\d+))?\/*$/.exec(url.pathname) ?? [];
  if (version !== "4") throw refusal(`names version ${version} of the API, and tfaas needs 4`);
  return url.origin + prefix + API_PATH;
}

/** Tells `tfaas-host` how to fetch collateral. An emulated enclave makes its own, and fetches only if told where. */
export function fetcherArguments(dataDir: string, mode: string, pccs: string | undefined): string[] {
  if (pccs === undefined && mode !== "sgx") return [];
  // The host has no environment to pass on, and a PCCS often has a certificate of its own making.
  const roots = process.env["NODE_EXTRA_CA_CERTS"];
  const environment = roots ? ["/usr/bin/env", `NODE_EXTRA_CA_CERTS=${resolve(roots)}`] : [];
  const program = join(packageRoot, "dist", "sdk", "host", "collateral", "fetcher.js");
  const words = [...environment, process.execPath, program, dataDir, parsePccsUrl(pccs ?? INTEL_PCS)];
  return words.flatMap((word) => ["--fetcher", word]);
}
