import { createECDH } from "node:crypto";
import { makeCouncil } from "./council.js";

const newKey = () => createECDH("prime256v1").generateKeys("hex");
const [ann, bob] = [newKey(), newKey()];

it("gives a council one spelling", () => {
  expect(makeCouncil([bob, ann.toUpperCase()], 2)).toEqual({ keys: [ann, bob].sort(), threshold: 2 });
});

it.each([
  ["a key named twice", [ann, bob, ann.toUpperCase()], 2, "twice"],
  ["a threshold of 0", [ann], 0, "from 1 to"],
  ["a threshold that cannot be met", [ann, bob], 3, "from 1 to"],
  ["a key with one wrong digit", [ann.slice(0, -1) + (ann.endsWith("0") ? "1" : "0")], 1, "not a public key"],
  ["33 keys", Array.from({ length: 33 }, newKey), 1, "at most 32"],
])("refuses %s", (_name, keys, threshold, cause) => {
  expect(() => makeCouncil(keys, threshold)).toThrow(cause);
});
