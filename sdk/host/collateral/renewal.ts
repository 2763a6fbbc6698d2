// Decides when collateral is fetched, and what the host serves meanwhile.
import { create, toBinary } from "@bufbuild/protobuf";
import { CollateralSchema } from "../../../generated/tfaas/attestation_pb.js";
import { CollateralReportSchema, type CollateralReport } from "../../../generated/tfaas/host_pb.js";
import { parseCollateral, type QuoteCollateral } from "../../attestation/collateral.js";
import { verifyEndorsements } from "../../attestation/endorsements.js";
import { checkPeriods, formatTime } from "../../attestation/periods.js";
import { parseQuote } from "../../attestation/quote.js";
import { reasonOf } from "../../errors.js";
import { cachePath, DAY_MS, LOW_MS, readCache, writeCache, type Cached } from "./cache.js";
import { fetchCollateral } from "./service.js";

const FETCH_TIMEOUT_MS = 20_000;
const RETRY_WITH_NONE_MS = 30_000;
const RETRY_MS = 600_000;
// The host's timer stands still while a machine is suspended.
const MAX_SLEEP_MS = 3_600_000;

export interface Renewal {
  dataDir: string;
  service: string;
  quote: Uint8Array;
  /** Whether an enclave waits for this, and so should get what is cached even if that is due. */
  isAwaited: boolean;
  timeoutMs?: number;
}

export async function renewCollateral(renewal: Renewal): Promise<CollateralReport> {
  const { dataDir, service, isAwaited, timeoutMs = FETCH_TIMEOUT_MS } = renewal;
  const { pckChain } = parseQuote(renewal.quote);
  const cached = await usableCache(dataDir, pckChain);
  if (cached && (isAwaited || dueInMs(cached) > 0)) return report(cached, dueInMs(cached));

  let fresh: Cached;
  try {
    const collateral = await fetchCollateral(service, pckChain, AbortSignal.timeout(timeoutMs));
    fresh = { collateral, fetchedAt: new Date(), expiresAt: await expiryOf(collateral, pckChain) };
    if (cached && fresh.expiresAt < cached.expiresAt) throw new Error("the service's is older than the host's");
  } catch (error) {
    const outcome = cached
      ? `The host goes on with what it has, which expires on ${formatTime(cached.expiresAt)}`
      : "Clients refuse a hardware host that has none";
    const problem = `cannot renew the collateral: ${reasonOf(error)}. ${outcome}. Check --pccs and the network.`;
    return report(cached, cached ? RETRY_MS : RETRY_WITH_NONE_MS, problem);
  }
  return report(fresh, dueInMs(fresh), save(dataDir, fresh) ?? stalenessOf(fresh));
}

/** The cache, unless it has expired, is damaged, or came with the folder from another kind of machine. */
async function usableCache(dataDir: string, pckChain: Uint8Array): Promise<Cached | undefined> {
  try {
    const cached = readCache(dataDir);
    return cached && { ...cached, expiresAt: await expiryOf(cached.collateral, pckChain) };
  } catch {
    return undefined;
  }
}

/** Throws unless it is valid now, for this platform. */
async function expiryOf(collateral: QuoteCollateral, pckChain: Uint8Array): Promise<Date> {
  const { periods } = await verifyEndorsements(pckChain, parseCollateral(collateral));
  checkPeriods(periods, new Date());
  return new Date(Math.min(...periods.map(({ until }) => until.getTime())));
}

/** After a day, or half of the time that it had left. */
function dueInMs({ fetchedAt, expiresAt }: Cached): number {
  const ageMs = Date.now() - fetchedAt.getTime();
  const intervalMs = Math.min(DAY_MS, Math.max(RETRY_MS, (expiresAt.getTime() - fetchedAt.getTime()) / 2));
  // A time in the future is from a clock that was wrong.
  return ageMs < 0 ? 0 : Math.max(0, Math.ceil(intervalMs - ageMs));
}

function save(dataDir: string, fresh: Cached): string | undefined {
  try {
    writeCache(dataDir, fresh);
    return undefined;
  } catch (error) {
    return `cannot write ${cachePath(dataDir)}: ${reasonOf((error as Error).cause)}. The next start will need the service.`;
  }
}

function stalenessOf({ expiresAt }: Cached): string | undefined {
  if (expiresAt.getTime() - Date.now() >= LOW_MS) return undefined;
  return `the service's newest collateral expires on ${formatTime(expiresAt)}. Have the PCCS refresh its cache.`;
}

function report(served: Cached | undefined, renewInMs: number, problem = ""): CollateralReport {
  const collateral = served ? toBinary(CollateralSchema, parseCollateral(served.collateral)) : new Uint8Array();
  return create(CollateralReportSchema, { collateral, renewInMs: Math.min(renewInMs, MAX_SLEEP_MS), problem });
}
