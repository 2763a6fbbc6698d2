import { resolve } from "node:path";
import { parseStoreUrl } from "./store-url.js";

it("takes a bare host, and the embedded store", () => {
  expect(parseStoreUrl("sqlite")).toBeUndefined();
  const parsed = parseStoreUrl("redis://store.example");
  expect(parsed).toMatchObject({ servers: [{ host: "store.example", port: 6379 }], prefix: "tfaas", database: 0 });
  expect(parsed.tls).toBeUndefined();
});

it("takes every part, and leaves the passwords out of the label", () => {
  const url = "rediss://ann:p@ss%2F:w+rd@one,[::1]:7/2?sentinel=main&sentinelPassword=a%26b=&prefix=x&ca=ca.pem";
  expect(parseStoreUrl(url)).toMatchObject({
    label: "rediss://one,[::1]:7/2?sentinel=main&prefix=x",
    servers: [
      { host: "one", port: 26379 },
      { host: "::1", port: 7 },
    ],
    login: { user: "ann", password: "p@ss/:w+rd" },
    sentinelLogin: { password: "a&b=" },
    database: 2,
    tls: { caFile: resolve("ca.pem") },
  });
});

it.each([
  ["", "is not redis://"],
  ["postgres://:hunter2@host", "is not redis://"],
  ["redis://:hunter2@", "needs servers"],
  ["redis://hunter2@host", "needs a colon"],
  ["redis://ann:hunter2/x@host", "%2F"],
  ["redis://ann:1?hunter2@host", "%3F"],
  ["redis://:hunter2%@host", "%25"],
  ["redis://host:0", "port from 1"],
  ["redis://host?password=hunter2", "none of prefix"],
  ["redis://host?prefix={a}", "takes a prefix"],
  ["redis://host?prefix=a&prefix=b", "exactly one value"],
  ["redis://host?timeoutMs=5s", "timeoutMs from 100"],
  ["redis://host?ca=ca.pem", "rediss://"],
  ["rediss://host?cert=node.pem", "both of"],
  ["redis://host?sentinelPassword=hunter2", "needs sentinel="],
])("refuses %j, and repeats no password", (url, cause) => {
  expect(() => parseStoreUrl(url)).toThrow(cause);
  expect(() => parseStoreUrl(url)).not.toThrow("hunter2");
});
