import { echoContenders, echoMetrics, type EchoMetric } from "./echo.js";
import type { Scenario } from "./scenario.js";

const concurrency = 64;

export const throughput: Scenario<EchoMetric> = {
  description: `JSON echo on ${concurrency} HTTPS/1.1 connections; the SDK has as many calls in flight on one`,
  metrics: echoMetrics,
  setUp: ({ durationMs }) => echoContenders(concurrency, durationMs),
};
