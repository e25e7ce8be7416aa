import { defineConfig } from "vitest/config"

// Kept out of the workspace, so that `pnpm test` needs no browser.
export default defineConfig({ test: { testTimeout: 120_000 } })
