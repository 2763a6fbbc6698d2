import { parseListenAddress } from "../host/listen.js";
import { formatAddress, isLoopback, parseAddress } from "./address.js";

it.each([
  ["Enclave.Example", "enclave.example:443"],
  ["enclave.example:80", "enclave.example:80"],
  ["https://enclave.example:8443/", "enclave.example:8443"],
  ["[::1]:8443", "[::1]:8443"],
  ["0.0.0.0:8443", "127.0.0.1:8443"],
])("reads the host %s as %s", (text, address) => expect(formatAddress(parseAddress(text))).toBe(address));

it.each(["http://a.example", "https://a.example/path", "user@a.example", "a.example:99999", "a.example:0", "a b"])(
  "refuses the host %s",
  (text) => expect(() => parseAddress(text)).toThrow("is not a host"),
);

it.each(["localhost:80", "127.0.0.1", "::1:80", "[127.0.0.1]:80", "127.0.0.1:65536"])("will not listen on %s", (text) =>
  expect(() => parseListenAddress(text)).toThrow("numeric address and a port"),
);

it("takes only loopback addresses and localhost for loopback", () => {
  const names = [
    "127.0.0.1",
    "127.9.9.9",
    "::1",
    "localhost",
    "127.0.0.1.example",
    "localhost.example",
    "10.0.0.1",
    "::",
  ];
  expect(names.filter(isLoopback)).toEqual(names.slice(0, 4));
});
