// The last good collateral, in the data folder as `collateral.json`.
import { join } from "node:path";
import type { QuoteCollateral } from "../../attestation/collateral.js";
import { readVersioned, replaceFile } from "../../home/files.js";

const FORMAT_VERSION = 1;
export const DAY_MS = 86_400_000;
/** Intel's lasts for 30 days, so with less than this left, renewals have been failing or the service is stale. */
export const LOW_MS = 7 * DAY_MS;

export interface Cached {
  collateral: QuoteCollateral;
  fetchedAt: Date;
  expiresAt: Date;
}

export const cachePath = (dataDir: string): string => join(dataDir, "collateral.json");

/** Nothing if it is missing or damaged, as it can be fetched again. The collateral itself is unchecked. */
export function readCache(dataDir: string): Cached | undefined {
  const { version, fetchedAt, expiresAt, ...collateral } = readVersioned(cachePath(dataDir), FORMAT_VERSION) ?? {};
  const dates = { fetchedAt: new Date(String(fetchedAt)), expiresAt: new Date(String(expiresAt)) };
  if (version === undefined || Object.values(dates).some((date) => Number.isNaN(date.getTime()))) return undefined;
  return { collateral: collateral as unknown as QuoteCollateral, ...dates };
}

/** Flat, so that `tfaas verify quote --collateral` takes the file. */
export function writeCache(dataDir: string, { collateral, ...dates }: Cached): void {
  replaceFile(cachePath(dataDir), JSON.stringify({ version: FORMAT_VERSION, ...dates, ...collateral }, null, 2));
}
