import { defineConfig } from "vitest/config"

export default defineConfig({ test: { name: "wallet", include: ["test/*.test.ts"], testTimeout: 120_000 } })
