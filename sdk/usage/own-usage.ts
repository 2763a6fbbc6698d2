// A provider's usage, as the host keeps it, held against what the running enclave says and what was seen before.
import { fromBinary } from "@bufbuild/protobuf";
import { UsagePageSchema } from "../../generated/tfaas/boundary_pb.js";
import type { UsageKeys, UsageReport } from "../../generated/tfaas/usage_pb.js";
import type { PastTrust } from "../attestation/past-evidence.js";
import type { Link } from "../channel/link.js";
import { TfaasError } from "../errors.js";
import { homePath, readVersioned, replaceFile } from "../home/files.js";
import { encodeText, equalBytes, toHex } from "../protocol/bytes.js";
import { sha256 } from "../protocol/crypto.js";
import { expectReply } from "../protocol/replies.js";
import { checkChain, type UsageChain } from "./chain.js";
import { sumUsage, type Period, type Usage } from "./totals.js";

const MARK_VERSION = 1;
const MAX_CHAIN_BYTES = 2 ** 30;

export interface UsageSource {
  link: Link;
  provider: string;
  /** What names the host from one command to the next. Two nodes of a realm each have their own reports. */
  place: string;
  trust: PastTrust;
}

/** One node's checked reports. */
export interface NodeUsage {
  chain: UsageChain;
  keys: UsageKeys;
}

/** Two addresses may lead to one node, which counts once. */
export async function sumNodes(nodes: readonly NodeUsage[], period: Period): Promise<Usage & { nodes: number }> {
  const byNode = new Map(nodes.map((node) => [toHex(node.keys.nodeKey), node]));
  const chains = [...byNode.values()].map(({ chain }) => chain);
  return { ...(await sumUsage(chains, period, nodes[0]?.keys.labelKeys)), nodes: byNode.size };
}

export async function readNodeUsage({ link, provider, place, trust }: UsageSource): Promise<NodeUsage> {
  const { files, keys } = await download(link);
  const { attestation, history, isOwnHost } = link.channel;
  const { realm, mode, council } = attestation;
  const chain = await checkChain(provider, files, {
    ...trust,
    // The connection has shown which realm this is, and each runtime that it has had.
    ...{ pins: [], unpinned: "anyone", realm, council },
    measurements: isOwnHost && mode !== "sgx" ? undefined : history,
    ...(mode === "sgx" && { ownHosts: [], insecureEmulated: false }),
  });
  const hasLatest = ({ nodeKey, lastBatch }: UsageReport) =>
    equalBytes(nodeKey, keys.nodeKey) && lastBatch >= keys.lastBatch;
  if (keys.lastBatch > 0n && !chain.reports.some(({ report }) => hasLatest(report))) {
    chain.flaws.push("The enclave's latest report is missing.");
  }
  // Behind a balancer one address leads to many chains, which their first reports tell apart.
  const origin = keys.isInCluster ? toHex(chain.reports[0]?.report.nodeKey ?? new Uint8Array()) : place;
  const name = toHex(await sha256(encodeText(JSON.stringify([realm, provider, origin])))).slice(0, 32);
  checkAgainstMark(chain, homePath("usage", `${name}.json`));
  return { chain, keys };
}

async function download(link: Link): Promise<{ files: Uint8Array[]; keys: UsageKeys }> {
  const files: Uint8Array[] = [];
  for (let afterSequence = 0n, sizeBytes = 0; ;) {
    const reply = await link.send({ message: { case: "readUsage", value: { afterSequence } }, readOnly: true });
    const keys = expectReply(reply, "usageKeys");
    const page = parsePage(reply.payload);
    for (const report of page.reports) files.push(report);
    if (!page.hasMore) return { files, keys };
    sizeBytes += reply.payload.length;
    if (page.lastSequence <= afterSequence || page.reports.length === 0 || sizeBytes > MAX_CHAIN_BYTES) {
      throw new TfaasError("INTEGRITY", "The host's usage reports have no end. Ask its operator for their folder.");
    }
    afterSequence = page.lastSequence;
  }
}

function parsePage(payload: Uint8Array) {
  try {
    return fromBinary(UsagePageSchema, payload);
  } catch (cause) {
    throw new TfaasError("INTEGRITY", "The host's usage reports are malformed. Tell its operator.", { cause });
  }
}

// The last report may yet grow, so a mark holds what cannot change in it.
function markOf({ sequence, previousSha256, nodeKey, lastBatch }: UsageReport) {
  const identity = `${toHex(previousSha256)} ${toHex(nodeKey)}`;
  return { version: MARK_VERSION, sequence: Number(sequence), identity, lastBatch: Number(lastBatch) };
}

function checkAgainstMark({ reports, flaws }: UsageChain, path: string): void {
  const seen = readVersioned(path, MARK_VERSION) as ReturnType<typeof markOf> | undefined;
  const marks = reports.map(({ report }) => markOf(report));
  if (seen && !marks.some(({ identity, lastBatch }) => identity === seen.identity && lastBatch >= seen.lastBatch)) {
    flaws.push(`Report ${seen.sequence} is missing, or is not as you last saw it. To forget it, remove ${path}.`);
  } else if (marks.length > 0) {
    replaceFile(path, `${JSON.stringify(marks.at(-1))}\n`);
  }
}
