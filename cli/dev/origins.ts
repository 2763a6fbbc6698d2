// Whom `dev` serves. It calls as the owner, with the developer's secrets, and any page in her browser can reach loopback.
import type { IncomingHttpHeaders } from "node:http";
import { UsageError } from "../usage.js";

// No DNS server has a say over these.
const LOCAL_NAME = /^(localhost|.+\.localhost|127(\.\d+){3}|\[::1\])$/;
const PREFLIGHT_MAX_AGE_S = "600";

export function parseOrigin(text: string): string {
  const url = webUrlOf(text);
  if (url && url.href === `${url.origin}/` && !text.includes("*")) return url.origin;
  throw new UsageError(`--allow-origin takes one origin, such as https://app.example, not ${JSON.stringify(text)}.`);
}

/** Why this request is refused, if it is. */
export function objectionTo(headers: IncomingHttpHeaders, allowedOrigins: readonly string[]): string | undefined {
  // A foreign name that resolves to loopback would make its pages same-origin with the function.
  if (!LOCAL_NAME.test(webUrlOf(`http://${headers.host ?? ""}`)?.hostname ?? "")) {
    return `tfaas dev answers only as localhost or 127.0.0.1, not as "${headers.host ?? ""}".`;
  }
  const source = headers.origin ?? headers.referer;
  const page = webUrlOf(source ?? "");
  if (page) {
    if (LOCAL_NAME.test(page.hostname) || allowedOrigins.includes(page.origin)) return undefined;
    return `Pages of ${page.origin} may not call tfaas dev. To let them, add --allow-origin ${page.origin}.`;
  }
  if (source === undefined && headers["sec-fetch-site"] !== "cross-site") return undefined;
  return "A page that hides its origin, as a file does, may not call tfaas dev. Serve the page from localhost.";
}

export function preflightHeaders(request: IncomingHttpHeaders): Headers {
  return new Headers({
    "access-control-allow-methods": request["access-control-request-method"] ?? "",
    "access-control-allow-headers": request["access-control-request-headers"] ?? "",
    "access-control-allow-private-network": "true",
    "access-control-max-age": PREFLIGHT_MAX_AGE_S,
  });
}

/** Lets the page read all of a response, unless the function has its own word on that. */
export function shareWith(origin: string, response: Headers): void {
  if (response.has("access-control-allow-origin")) return;
  response.set("access-control-expose-headers", [...response.keys()].join(", "));
  response.set("access-control-allow-origin", origin);
  response.set("access-control-allow-credentials", "true");
  response.append("vary", "origin");
}

function webUrlOf(text: string): URL | undefined {
  return /^https?:\/\//i.test(text) && URL.canParse(text) ? new URL(text) : undefined;
}
