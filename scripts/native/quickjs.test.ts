import { applyPatch } from "./quickjs.js";

const patch = "A heading.\n\n@@ A reason.\n b\n-c\n+$&\n\n@@\n+d\n e\n";

it("applies each hunk where its text is", () => {
  expect(applyPatch("a\nb\nc\ne\n", patch)).toBe("a\nb\n$&\nd\ne\n");
});

it("refuses a hunk that fits nowhere, or twice, as after a change of version", () => {
  expect(() => applyPatch("a\nb\nx\ne\n", patch)).toThrow("fits 0 places");
  expect(() => applyPatch("a\nb\nc\ne\nf\ne\n", patch)).toThrow("fits 2 places");
});
