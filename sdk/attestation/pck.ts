// What a platform's (PCK) certificate says of it, from "Intel SGX PCK Certificate and CRL Profile Specification".
import { toHex } from "../protocol/bytes.js";
import * as der from "./der.js";
import { readItem } from "./flaw.js";
import type { Certificate } from "./x509.js";

const SGX = "1.2.840.113741.1.13.1";
// Sixteen of the CPU's, then that of the provisioning certification enclave (PCE).
export const PLATFORM_SVN_COUNT = 17;

export interface Platform {
  /** The CPU's family, model, stepping and kind of platform, in hex. */
  fmspc: string;
  pceId: string;
  /** Security version numbers. */
  svns: number[];
}

export function platformOf(pck: Certificate): Platform {
  return readItem("the PCK certificate's SGX extension", () => {
    const fields = byOid(der.parseDer(pck.extensions.get(SGX)?.value ?? new Uint8Array()));
    const tcb = byOid(fields.get(`${SGX}.2`));
    return {
      svns: Array.from({ length: PLATFORM_SVN_COUNT }, (_, index) => der.uint16(tcb.get(`${SGX}.2.${index + 1}`))),
      pceId: toHex(der.octets(fields.get(`${SGX}.3`))),
      fmspc: toHex(der.octets(fields.get(`${SGX}.4`))),
    };
  });
}

function byOid(list: der.Node | undefined): Map<string, der.Node | undefined> {
  const pairs = der.sequence(list).map(der.sequence);
  return new Map(pairs.map(([id, value]) => [der.oid(id), value]));
}
