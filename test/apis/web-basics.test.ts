import { join } from "node:path";
import { itMatchesNode } from "../support/differential.js";
import { useHost } from "../support/host.js";

const host = useHost();

describe.each([
  ["url", 300],
  ["text", 100],
  ["events", 100],
  ["compression", 60],
])("%s", (name, rounds) => itMatchesNode(host, { file: join(__dirname, "probes", `${name}.ts`), rounds }));
