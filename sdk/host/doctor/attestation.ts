// What making a quote needs, and what verifying one does.
import { existsSync } from "node:fs";
import { parse, type ParseError } from "jsonc-parser";
import { isLoopback } from "../../channel/address.js";
import { formatTime } from "../../attestation/periods.js";
import { DAY_MS, LOW_MS, type Cached } from "../collateral/cache.js";
import { missing, ok, unknown, warning, type Finding, type Machine } from "./finding.js";

const AESM_SOCKET = "/var/run/aesmd/aesm.socket";
const QCNL_CONFIG = "/etc/sgx_default_qcnl.conf";
const LIBRARY_FOLDERS = ["/usr/lib/x86_64-linux-gnu", "/usr/lib64", "/usr/lib", "/usr/local/lib"];

export function checkAesm(machine: Machine): Finding {
  if (existsSync(machine.path(AESM_SOCKET))) return ok(`its socket is ${AESM_SOCKET}`);
  return missing(
    `${AESM_SOCKET} does not exist`,
    "Install Intel's sgx-aesm-service, libsgx-aesm-ecdsa-plugin and libsgx-aesm-quote-ex-plugin, and run " +
      `"sudo systemctl start aesmd".`,
  );
}

export function checkQuoteProvider(machine: Machine): Finding {
  const paths = LIBRARY_FOLDERS.flatMap((folder) => [".so.1", ".so"].map((end) => `${folder}/libdcap_quoteprov${end}`));
  const library = paths.find((path) => existsSync(machine.path(path)));
  if (library !== undefined) return ok(library);
  return missing(
    "libdcap_quoteprov.so is not installed",
    "Install Intel's libsgx-dcap-default-qpl, and restart aesmd.",
  );
}

/** The one that the quote provider gets this CPU's certificate from. */
export function checkPccs(machine: Machine): Finding {
  const fix = `Set pccs_url in ${QCNL_CONFIG} to your cloud's PCCS or your own, and restart aesmd.`;
  const text = machine.read(QCNL_CONFIG);
  // A cloud's own quote provider may need no such file.
  if (text === "") return unknown(`${QCNL_CONFIG} is missing or unreadable`, fix);
  const errors: ParseError[] = [];
  const config = Object(parse(text, errors)) as Record<string, unknown>;
  // Before it was JSON, the file had lines of NAME=value.
  const url = errors.length === 0 ? config["pccs_url"] : /^PCCS_URL=(.*)$/m.exec(text)?.[1];
  if (typeof url !== "string" || !URL.canParse(url)) return missing(`${QCNL_CONFIG} has no valid pccs_url`, fix);
  const { hostname, port, origin, pathname } = new URL(url);
  if (isLoopback(hostname) && port !== "" && !isListenedOn(machine, Number(port))) {
    return warning(`it is to be at ${origin}, where nothing listens`, fix);
  }
  return ok(`${origin}${pathname}, which was not contacted`);
}

function isListenedOn(machine: Machine, port: number): boolean {
  const listening = new RegExp(`:${port.toString(16).padStart(4, "0")} 0+:0000 0A `, "i");
  return listening.test(machine.read("/proc/net/tcp") + machine.read("/proc/net/tcp6"));
}

export const daysLeftOn = ({ expiresAt }: Cached): number => Math.floor((expiresAt.getTime() - Date.now()) / DAY_MS);

export function checkCollateral(cached: Cached | undefined): Finding {
  const fix = "A running host fetches it. If it does not, read its log, and check --pccs.";
  if (!cached) return unknown("the data folder has none yet", fix);
  const leftMs = cached.expiresAt.getTime() - Date.now();
  if (leftMs < 0) return warning(`it expired on ${formatTime(cached.expiresAt)}, so clients refuse the host`, fix);
  const days = daysLeftOn(cached);
  const found = `${days} ${days === 1 ? "day" : "days"} left, until ${formatTime(cached.expiresAt)}`;
  return leftMs < LOW_MS ? warning(found, fix) : ok(found);
}
