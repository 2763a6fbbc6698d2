import { echoContenders, echoMetrics } from "./echo.js";
import type { Scenario } from "./scenario.js";

export const latency: Scenario<"p50Us" | "p99Us"> = {
  description: "JSON echo, one call at a time; the SDK's figures include its own JavaScript",
  metrics: { p50Us: echoMetrics.p50Us, p99Us: echoMetrics.p99Us },
  setUp: ({ durationMs }) => echoContenders(1, durationMs),
};
