// The CPU, and what the kernel makes of it.
import { spawnSync } from "node:child_process";
import { existsSync, statSync } from "node:fs";
import { findOnPath } from "../gramine.js";
import { SGX_DEVICE } from "../mode.js";
import { missing, ok, unknown, warning, type Finding, type Machine } from "./finding.js";

const PROVISION_DEVICE = "/dev/sgx_provision";
const ANOTHER_CPU = "Use a Xeon Scalable of the third generation or later, or a cloud VM with SGX on one.";
const NO_DEVICE =
  "The kernel makes it once the CPU offers SGX, if built with CONFIG_X86_SGX. A container needs --device.";

const hasFlag = (machine: Machine, flag: string) =>
  /^flags\s*:(.*)$/m.exec(machine.read("/proc/cpuinfo"))?.[1]?.split(" ").includes(flag) === true;

export function checkSgx(machine: Machine): Finding {
  if (hasFlag(machine, "sgx")) return ok("the CPU has it");
  const isIntel = machine.read("/proc/cpuinfo").includes("GenuineIntel");
  if (!isIntel) return missing("the CPU is not Intel's", ANOTHER_CPU);
  return missing("the CPU lacks it, or it is turned off", `Turn it on in the BIOS or the hypervisor. ${ANOTHER_CPU}`);
}

export function checkLaunchControl(machine: Machine): Finding {
  if (hasFlag(machine, "sgx_lc")) return ok("the CPU has flexible launch control");
  const fix = hasFlag(machine, "sgx") ? `Unlock launch control in the BIOS, if it can be. ${ANOTHER_CPU}` : ANOTHER_CPU;
  return missing("no flexible launch control, which DCAP needs", fix);
}

/** /proc/cpuinfo does not show SGX2, so this asks Gramine's tool, which reads CPUID. */
export function checkEdmm(machine: Machine): Finding {
  if (!hasFlag(machine, "sgx")) return missing("no SGX, so no SGX2", ANOTHER_CPU);
  const tool = findOnPath("is-sgx-available");
  const output = tool === undefined ? "" : spawnSync(tool, { encoding: "utf8", timeout: 10_000 }).stdout;
  const answer = /^SGX2 .*: (true|false)$/m.exec(output)?.[1];
  if (answer === undefined) return unknown("is-sgx-available is needed to tell", "Install Gramine, which has it.");
  return answer === "true" ? ok("the CPU can add pages to an enclave") : missing("the CPU has SGX1 alone", ANOTHER_CPU);
}

export function checkKernel(machine: Machine): Finding {
  const release = machine.read("/proc/sys/kernel/osrelease").trim();
  const fix = "Install Linux 6.0 or later, whose SGX driver has EDMM.";
  if (release === "") return unknown("/proc does not name it", fix);
  return parseInt(release) >= 6 ? ok(release) : missing(release, fix);
}

export function checkEnclaveDevice(machine: Machine): Finding {
  if (!existsSync(machine.path(SGX_DEVICE))) return missing("it does not exist", NO_DEVICE);
  if (!machine.mayUse(SGX_DEVICE)) {
    const group = groupOf(machine, SGX_DEVICE)?.name ?? "sgx";
    return missing("this user may not open it", `Run "sudo usermod -aG ${group} $USER", and log in again.`);
  }
  const options = [...machine.read("/proc/mounts").matchAll(/^\S+ \/dev \S+ (\S+)/gm)].at(-1)?.[1];
  if (options?.split(",").includes("noexec")) {
    return missing("/dev is mounted noexec, so no enclave can run", `Run "sudo mount -o remount,exec /dev".`);
  }
  return ok("this user may open it");
}

/** AESM opens this one, and tfaas does not. */
export function checkProvisionDevice(machine: Machine): Finding {
  const stats = statSync(machine.path(PROVISION_DEVICE), { throwIfNoEntry: false });
  if (!stats) return missing("it does not exist", NO_DEVICE);
  const [, uid, gid] = /^aesmd:[^:]*:(\d+):(\d+):/m.exec(machine.read("/etc/passwd")) ?? [];
  if (uid === undefined) return ok("it exists");
  const isInGroup = stats.gid === Number(gid) || groupOf(machine, PROVISION_DEVICE)?.members.includes("aesmd");
  const shift = stats.uid === Number(uid) ? 6 : isInGroup ? 3 : 0;
  if (((stats.mode >> shift) & 0o6) === 0o6) return ok("the user aesmd may open it");
  const fix = `Give it the group sgx_prv and the mode 0660, run "sudo usermod -aG sgx_prv aesmd", and restart aesmd.`;
  return warning("its mode does not let the user aesmd open it", fix);
}

function groupOf(machine: Machine, file: string): { name: string; members: string[] } | undefined {
  const { gid } = statSync(machine.path(file));
  const [, name, members = ""] =
    new RegExp(`^([^:\\n]+):[^:\\n]*:${gid}:(.*)$`, "m").exec(machine.read("/etc/group")) ?? [];
  // To join root's group is no advice to give.
  return name === undefined || name === "root" ? undefined : { name, members: members.split(",") };
}
