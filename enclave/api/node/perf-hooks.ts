import { withLazy } from "./define.js";
import { refuser } from "./unavailable/refuser.js";

const reason = "a function cannot watch its event loop, and its clock stands still while it computes";
const global = (name: string) => (): unknown => Reflect.get(globalThis, name) ?? refuser("perf_hooks", name, reason);
const names = `performance Performance PerformanceEntry PerformanceMark PerformanceMeasure PerformanceObserver
  createHistogram monitorEventLoopDelay`.split(/\s+/);

export default withLazy({ constants: {} }, Object.fromEntries(names.map((name) => [name, global(name)])));
