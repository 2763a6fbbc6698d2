import type { Command } from "commander";
import { examples } from "../usage.js";
import { addHostAllow } from "./host-allow.js";
import { addHostApprove } from "./host-approve.js";
import { addHostBackup } from "./host-backup.js";
import { addHostDeny } from "./host-deny.js";
import { addHostInit } from "./host-init.js";
import { addHostRestore } from "./host-restore.js";
import { addHostStart } from "./host-start.js";
import { addHostStatus } from "./host-status.js";
import { addHostStop } from "./host-stop.js";
import { addHostUpgrade } from "./host-upgrade.js";
import { addHostUsage } from "./host-usage.js";

export function addHost(program: Command): void {
  const host = program
    .command("host")
    .description("run a host on this machine")
    .addHelpText("after", examples("tfaas host status"));
  for (const add of [addHostInit, addHostStart, addHostStatus, addHostStop, addHostAllow, addHostDeny]) add(host);
  for (const add of [addHostApprove, addHostUpgrade, addHostBackup, addHostRestore, addHostUsage]) add(host);
}
