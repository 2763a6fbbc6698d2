import type { Usage, UsageRow } from "../../sdk/usage/totals.js";
import { openSession } from "../../sdk/connect.js";
import { findPastTrust } from "../../sdk/past-trust.js";
import { findTarget } from "../../sdk/target.js";
import { readNodeUsage, sumNodes } from "../../sdk/usage/own-usage.js";
import type { TestHost } from "./host.js";

/** What `tfaas usage --json --skip-flaws` gives, without starting a process. `place` names the client's memory. */
export async function usageOf(host: TestHost, place = "test"): Promise<Usage> {
  const { client, link } = await openSession(findTarget(host.status.address), {});
  try {
    const node = await readNodeUsage({ link, provider: client.provider, place, trust: findPastTrust({}) });
    return await sumNodes([node], {});
  } finally {
    await client.close();
  }
}

/** The row with this tag. It must be there. */
export function rowTagged({ rows }: Usage, tag: string): UsageRow {
  const row = rows.find((each) => each.tag === tag);
  if (!row) throw new Error(`No usage is tagged ${tag}`);
  return row;
}
