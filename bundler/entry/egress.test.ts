import { certify } from "../../test/support/certificates.js";
import { build, failure, manifestOf } from "../test-support.js";

const withConfig = (config: object) => ({
  "f.js": `export default () => 1;\nexport const config = ${JSON.stringify(config)};`,
});

it("records each rule once, in one form and in order", async () => {
  const egress = [
    "b.example",
    "B.example:443",
    "*.a.example:8443",
    "http://bücher.example",
    "10.0.0.1",
    "::1",
    "http://[0::1]:81",
  ];
  expect(manifestOf(await build(withConfig({ egress }))).egress).toMatchObject([
    { host: "*.a.example", port: 8443, isPlain: false },
    { host: "10.0.0.1", port: 443, isPlain: false },
    { host: "[::1]", port: 81, isPlain: true },
    { host: "[::1]", port: 443, isPlain: false },
    { host: "b.example", port: 443, isPlain: false },
    { host: "xn--bcher-kva.example", port: 80, isPlain: true },
  ]);
});

it.each([
  ["https://a.example/v1", /TLS is the default.*Write "a.example"/s],
  ["http://a.example:81/", /has a path.*Write "http:\/\/a.example:81"/s],
  ["wss://a.example", /scheme that fetch cannot use/],
  ["me@a.example", /has a user name/],
  ["a.example:0", /no valid port/],
  ["a.example:*", /no valid port/],
  ["*", /"\*" only before a name/],
  ["a.*.example", /"\*" only before a name/],
  ["*.10.0.0.1", /before an IP address/],
  ["010.0.0.1", /unusual form.*Write "8.0.0.1"/s],
  ["", /not a host name/],
  ["a..example", /not a host name/],
  ["a.example, b.example", /not a host name/],
  [443, /must be an array of strings/],
])("refuses the rule %j", async (rule, message) => {
  expect(await failure(withConfig({ egress: [rule] }))).toMatch(message);
});

it("refuses a rule that is added later", async () => {
  const source = `${withConfig({ egress: [] })["f.js"]}\nconfig.egress.push("a.example");`;
  expect(await failure({ "f.js": source })).toMatch(/^f.js:3: config must be a literal/);
});

it("records each certificate once, whatever its layout", async () => {
  const pems = [(await certify("a")).pem, (await certify("b")).pem];
  const chain = `# Our roots\n${pems.join("")}`.replaceAll("\n", "\r\n    ");
  expect(manifestOf(await build(withConfig({ caCerts: [chain, pems[0]] }))).caCerts).toEqual(pems.sort());
});

it.each([
  ["./root.pem", /not a PEM certificate/],
  ["-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----", /cannot be parsed/],
  ["-----BEGIN PRIVATE KEY-----", /holds a private key/],
])("refuses %j as a certificate", async (text, message) => {
  expect(await failure(withConfig({ caCerts: [text] }))).toMatch(message);
});
