import type { Scenario } from "../scenarios/scenario.js";
import { runRounds } from "./rounds.js";

it("takes turns, and compares tfaas with each peer round by round", async () => {
  jest.spyOn(console, "error").mockImplementation();
  const order: string[] = [];
  const contender = (name: string, isPeer: boolean, speeds: number[]) => ({
    name,
    isPeer,
    async measure() {
      order.push(name);
      return { speed: speeds.shift() };
    },
  });
  const scenario: Scenario = {
    description: "",
    metrics: { speed: { label: "speed", better: "higher" } },
    setUp: async () => [contender("ours", false, [20, 90, 40]), contender("theirs", true, [10, 30, 40])],
  };

  const { metrics } = await runRounds("race", scenario, { rounds: 3 });

  expect(order).toEqual(["ours", "theirs", "theirs", "ours", "ours", "theirs"]);
  expect(metrics[0].rows).toEqual([
    { server: "ours", median: 40, min: 20, max: 90, samples: [20, 90, 40], ratios: { theirs: 2 } },
    { server: "theirs", median: 30, min: 10, max: 40, samples: [10, 30, 40], ratios: {} },
  ]);
});
