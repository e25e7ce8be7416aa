import js from "@eslint/js"
import { defineConfig, globalIgnores } from "eslint/config"
import globals from "globals"
import ts from "typescript-eslint"

export default defineConfig(
  globalIgnores(["**/dist", "**/.cache", "out", "effect4/{core,harness,mysql}/{src,test}"]),
  js.configs.recommended,
  ts.configs.recommended,
  {
    languageOptions: { globals: globals.node },
    rules: {
      eqeqeq: "error",
      "@typescript-eslint/consistent-type-imports": "error",
      "@typescript-eslint/no-unused-vars": ["error", { argsIgnorePattern: "^_", ignoreRestSiblings: true }]
    }
  },
  {
    files: ["{packages,tools}/*/src/**"],
    rules: { "@typescript-eslint/explicit-module-boundary-types": "error" }
  },
  {
    // Core knows no driver, and reads time from the Effect Clock alone.
    files: ["packages/core/src/**"],
    rules: {
      "no-restricted-imports": ["error", { patterns: ["mysql2", "mysql2/*", "node:*", "@effect/sql-mysql2*"] }],
      "no-restricted-globals": ["error", "setTimeout", "setInterval", "performance", "process"],
      "no-restricted-properties": ["error", { object: "Date", property: "now" }]
    }
  }
)
