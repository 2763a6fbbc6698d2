import { parseAddress, type Address } from "./channel/address.js";
import { TransportError } from "./channel/transport-error.js";
import { TfaasError } from "./errors.js";
import { localDataDir } from "./host/data-folder.js";
import { hostStatus } from "./host/status.js";

/** The host that the user means: the local one, known by its folder, or one at an address. */
export type Target = { dataDir: string } | { address: Address };

/** Reads the `host` option, or else `TFAAS_HOST`. With neither, the local host. */
export function findTarget(host: string | undefined): Target {
  const text = (host ?? process.env["TFAAS_HOST"] ?? "local").trim();
  if (text === "") {
    // An unset secret in CI must not send production to the local host.
    const origin = host === undefined ? "TFAAS_HOST" : "The host option";
    throw new TfaasError("BAD_INPUT", `${origin} is empty. Set it to name[:port], or to "local" for the local host.`);
  }
  return text === "local" ? { dataDir: localDataDir() } : { address: parseAddress(text) };
}

export function addressOf(target: Target): Address {
  if ("address" in target) return target.address;
  const status = hostStatus(target.dataDir);
  if (status) return parseAddress(status.address);
  throw new TransportError(
    "absent",
    `No host is running in ${target.dataDir}. Run "tfaas host start" in its project, or name a host with TFAAS_HOST.`,
  );
}
