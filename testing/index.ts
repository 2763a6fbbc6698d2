export { startEmulator, type DeployOptions, type Emulator, type EmulatorOptions } from "./emulator.js";
export type { FetchMock } from "./mock-network.js";
export type { TestFunction } from "./test-function.js";
export type { Outcome } from "./replay/outcome.js";
export { replay, type ReplayedCall, type ReplayOptions, type ReplayReport } from "./replay/replay.js";
