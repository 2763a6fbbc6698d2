// Import this first. From Node 22 on, V8's code for each module loaded after it is kept for the next run.
import nodeModule from "node:module";

(nodeModule as { enableCompileCache?: () => unknown }).enableCompileCache?.();
