import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import tseslint from "typescript-eslint";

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
    files: [
      "test/**",
      "**/*.test.ts",
      "**/fixtures/**",
      "**/test-support/**",
      "**/test-support.ts",
      "examples/web-page/public/**",
    ],
    extends: [tseslint.configs.disableTypeChecked],
  },
  { files: ["**/*.cjs"], rules: { "@typescript-eslint/no-require-imports": "off" } },
);
