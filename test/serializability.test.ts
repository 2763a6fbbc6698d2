// The checker behind the cluster's test of transfers, which would prove nothing if it passed everything.
import { anomaliesOf, type Lists, type Transaction } from "./support/serializability.js";

const ran = (id: string, reads: Lists, appends: string[], outcome: Transaction["outcome"] = "committed") => ({
  id,
  reads,
  appends,
  outcome,
});

it("passes a serial history, whichever way its unknown outcomes went", () => {
  const history = [
    ran("a", { x: [], y: [] }, ["x", "y"]),
    ran("b", {}, ["x", "y"], "unknown"),
    ran("c", {}, ["x", "y"], "unknown"),
    ran("d", { x: ["a", "b"], y: ["a", "b"] }, []),
  ];
  expect(anomaliesOf(history, { x: ["a", "b"], y: ["a", "b"] })).toEqual([]);
});

it.each<[string, Transaction[], Lists, string]>([
  ["a lost write", [ran("a", {}, ["x"])], { x: [] }, "lost: a"],
  ["a write that was refused", [ran("a", {}, ["x"], "refused")], { x: ["a"] }, "refused, yet written"],
  ["half a write", [ran("a", {}, ["x", "y"], "unknown")], { x: ["a"], y: [] }, "half written"],
  ["a write made twice", [ran("a", {}, ["x"])], { x: ["a", "a"] }, "repeated"],
  ["a write that nobody made", [], { x: ["a"] }, "stray"],
  ["a dirty read", [ran("a", {}, ["x"], "unknown"), ran("b", { x: ["a"] }, [])], { x: [] }, "read what never was"],
  ["an update from a stale read", [ran("a", { x: [] }, ["x"]), ran("b", { x: [] }, ["x"])], { x: ["a", "b"] }, "cycle"],
  ["write skew", [ran("a", { y: [] }, ["x"]), ran("b", { x: [] }, ["y"])], { x: ["a"], y: ["b"] }, "cycle"],
  ["read skew", [ran("a", {}, ["x", "y"]), ran("b", { x: ["a"], y: [] }, [])], { x: ["a"], y: ["a"] }, "cycle"],
])("rejects %s", (_, history, final, anomaly) => {
  expect(anomaliesOf(history, final)).toEqual([expect.stringContaining(anomaly)]);
});
