import { Option } from "commander";
import { parseAcceptTcb } from "../sdk/attestation/tcb-policy.js";
import type { TcbStatus } from "../sdk/index.js";
import { checkUsage } from "./usage.js";

export function acceptTcbOption(): Option {
  const description = "also accept hardware with these TCB statuses, such as SWHardeningNeeded";
  return new Option("--accept-tcb <status,...>", description).argParser((list, earlier: TcbStatus[] | undefined) => [
    ...(earlier ?? []),
    ...checkUsage(() => parseAcceptTcb(list.split(",").map((status) => status.trim()))),
  ]);
}
