import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import tseslint from "typescript-eslint";

const testFiles = ["test/**", "**/*.test.ts", "**/fixtures/**", "**/test-support/**", "**/test-support.ts"];

/**
 * Refuses, in a folder's shipped source, each relative import that `path` matches.
 * @param {string} folder
 * @param {...{ path: string, message: string, allowTypeImports?: boolean }} bans
 * @returns {import("eslint").Linter.Config}
 */
function restrictImports(folder, ...bans) {
  const patterns = bans.map(({ path, ...rest }) => ({ regex: String.raw`^(\.\./)+${path}`, ...rest }));
  return {
    files: [`${folder}/**`],
    ignores: testFiles,
    rules: { "@typescript-eslint/no-restricted-imports": ["error", { patterns }] },
  };
}

/** @param {...string} folders Besides those that do not ship. */
function nothingOf(...folders) {
  const path = `(${[...folders, "bench", "enclave", "examples", "scripts", "test"].join("|")})/`;
  return { path, message: "Imports run one way. See docs/architecture.md." };
}

export default defineConfig(
  globalIgnores(["dist/", "build/", "generated/", "**/.tfaas/"]),
  js.configs.recommended,
  tseslint.configs.recommendedTypeChecked,
  {
    languageOptions: { parserOptions: { projectService: true } },
    linterOptions: { reportUnusedDisableDirectives: "error" },
    rules: {
      eqeqeq: ["error", "smart"],
      // The type checker knows each file's globals.
      "no-undef": "off",
      // A handler may be async only to match a signature.
      "@typescript-eslint/require-await": "off",
      "@typescript-eslint/consistent-type-imports": ["error", { disallowTypeAnnotations: false }],
      "@typescript-eslint/no-unused-vars": ["error", { argsIgnorePattern: "^_", ignoreRestSiblings: true }],
    },
  },
  {
    // Tests, and a page's own scripts, are in no TypeScript project.
    files: [...testFiles, "examples/web-page/public/**"],
    extends: [tseslint.configs.disableTypeChecked],
  },
  { files: ["**/*.cjs"], rules: { "@typescript-eslint/no-require-imports": "off" } },
  restrictImports("cli", nothingOf()),
  restrictImports("testing", nothingOf("cli")),
  restrictImports("bundler", nothingOf("cli", "testing"), {
    path: String.raw`sdk/(?!errors\.js$|protocol/)`,
    message: "The bundler takes only errors.ts and protocol/ from the SDK.",
  }),
  restrictImports("sdk", nothingOf("cli", "testing", "bundler")),
  restrictImports("sdk/protocol", nothingOf("cli", "testing", "bundler"), {
    path: String.raw`(?!\.\./|errors\.js$|generated/)`,
    message: "The bundler loads protocol/, so that takes only errors.ts and types from the rest of the SDK.",
    allowTypeImports: true,
  }),
  restrictImports("shared", nothingOf("cli", "testing", "bundler", "sdk")),
);
