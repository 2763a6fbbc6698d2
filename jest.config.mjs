/** @type {import("jest").Config} */
export default {
  testMatch: ["<rootDir>/**/*.test.ts"],
  modulePathIgnorePatterns: ["<rootDir>/build/", "<rootDir>/bench/node_modules/"],
  transform: { "\\.ts$": ["@swc/jest", { jsc: { parser: { syntax: "typescript" }, target: "es2022" } }] },
  moduleNameMapper: {
    "^tfaas$": "<rootDir>/sdk/index.ts",
    "^tfaas/bundler$": "<rootDir>/bundler/index.ts",
    "^tfaas/testing$": "<rootDir>/testing/index.ts",
    // Source imports "./x.js" and means "./x.ts".
    "^(\\.{1,2}/.*)\\.js$": ["$1.js", "$1.ts"],
  },
  // Most suites wait on a host for much of their time, so no core need be kept free.
  maxWorkers: "100%",
  testTimeout: 60_000,
};
