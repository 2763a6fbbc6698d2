import { Option } from "commander";
import { parseStoreUrl } from "../sdk/host/store-url.js";
import { checkUsage } from "./usage.js";

export function storeOption(description: string): Option {
  const option = new Option("--store <url>", `${description}: redis://…, rediss://… or sqlite`);
  return option.env("TFAAS_STORE").argParser((url) => {
    const redis = checkUsage(() => parseStoreUrl(url));
    // A title takes the place of the arguments in lists of processes.
    if (redis?.login?.password || redis?.sentinelLogin?.password) process.title = "tfaas host";
    return url;
  });
}
