// Import this first. From Node 22 on, V8's code for each module loaded after it is kept for the next run.
import nodeModule from "node:module";

const cache = nodeModule as { enableCompileCache?: () => unknown; flushCompileCache?: () => void };

cache.enableCompileCache?.();

/** Node does this as it exits, so a process that will be killed must do it sooner. */
export const saveCompileCache = (): void => cache.flushCompileCache?.();
