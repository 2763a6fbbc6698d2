import { judge } from "./targets.js";

const resultOf = (name: string, key: string, better: "higher" | "lower", samples: Record<string, number[]>) => ({
  name,
  description: "",
  metrics: [
    { key, label: "", better, rows: Object.entries(samples).map(([server, samples]) => ({ server, samples })) },
  ],
});

it("judges each target by the median of its rounds' ratios, in the direction that is better", () => {
  const verdicts = judge([
    resultOf("hono", "requests", "higher", { tfaas: [30, 12, 10], workerd: [10, 10, 10] }),
    resultOf("loading", "coldStartMs", "lower", { tfaas: [1, 4, 9], workerd: [10, 10, 10] }),
  ]);

  expect(verdicts).toMatchObject([
    { scenario: "hono", holds: false, figure: { median: 1.2, min: 1, max: 3 } },
    { scenario: "loading", holds: true, figure: { median: 0.4 } },
  ]);
});

it("never counts a skipped measurement as a target that holds", () => {
  const verdicts = judge([
    resultOf("gramine", "requests", "higher", {}),
    resultOf("boundary", "syscalls", "lower", { "HTTPS echo": [NaN] }),
  ]);

  expect(verdicts.map(({ holds, figure }) => ({ holds, figure }))).toEqual([{ holds: false }, { holds: false }]);
});
