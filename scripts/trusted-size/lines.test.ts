import { codeLines, notePreprocessed } from "./lines.js";

it("counts code, and neither comments nor blank lines", () => {
  expect(codeLines(`// one\n\na(); /* two\n three */\n/* four */ b("/*");\nc('"'); // "\n"*/";`)).toBe(4);
});

it("counts each line that the preprocessor kept once, however often its file is included", () => {
  const seen = new Map();
  notePreprocessed(`# 1 "a.cc"\n# 1 "b.h" 1\nint b;\n\nint c;\n# 2 "a.cc" 2\nint a;\n`, seen);
  notePreprocessed(`# 3 "b.h"\nint c;\n# 9 "b.h"\nint d;`, seen);
  expect(Object.fromEntries(seen)).toEqual({ "a.cc": new Set([2]), "b.h": new Set([1, 3, 9]) });
});
