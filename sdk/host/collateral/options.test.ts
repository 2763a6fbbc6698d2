import { fetcherArguments, parsePccsUrl } from "./options.js";

it.each([
  ["https://pccs.example:8081", "https://pccs.example:8081/sgx/certification/v4/"],
  ["https://pccs.example/sgx/certification/v4", "https://pccs.example/sgx/certification/v4/"],
  ["http://[::1]:81/cache/sgx/certification/v4/", "http://[::1]:81/cache/sgx/certification/v4/"],
  ["http://pccs.example/cache/", "http://pccs.example/cache/sgx/certification/v4/"],
])("takes %s", (text, url) => expect(parsePccsUrl(text)).toBe(url));

it.each([
  ["", "not an HTTP or HTTPS URL"],
  ["pccs.example:8081", "not an HTTP or HTTPS URL"],
  ["https://ada:secret@pccs.example", "no user, password or query"],
  ["https://pccs.example/sgx/certification/v3/", "version 3"],
])("refuses %j", (text, cause) => expect(() => parsePccsUrl(text)).toThrow(cause));

it("names Intel's service on hardware alone", () => {
  expect(fetcherArguments("/data", "sgx", undefined).at(-1)).toBe(
    "https://api.trustedservices.intel.com/sgx/certification/v4/",
  );
  for (const mode of ["emulated", "gramine"]) expect(fetcherArguments("/data", mode, undefined)).toEqual([]);
});
