import { neutralizePrefix } from "./prefix.js";

function installedAt(prefix: string): Buffer {
  return Buffer.from(`before\0${`-L${prefix}/lib:${prefix}/ssl`.padEnd(80, "\0")}after\0`);
}

it.each(["/home/ada/.cache/tools", "/var/tmp/tools"])("leaves no trace of %s, and moves no other string", (prefix) => {
  const library = installedAt(prefix);
  neutralizePrefix(library, prefix);
  expect(library).toEqual(installedAt("/dev/null"));
});
