// Programs of earlier releases, compiled against today's packages, print what they printed then. See ../compat.
// This file is for Effect 3 only: Effect 4 has had no earlier release.
import { expect, it } from "@effect/vitest"
import { Effect, Redacted } from "effect"
import { execFile } from "node:child_process"
import { readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { fileURLToPath } from "node:url"
import { promisify } from "node:util"
import { freshDatabase } from "./support/index.js"

const compat = fileURLToPath(new URL("../compat", import.meta.url))
const programs = readdirSync(join(compat, "src"), { recursive: true, encoding: "utf8" })
  .filter((path) => path.endsWith(".ts"))
  .map((path) => path.slice(0, -".ts".length))

it.scopedLive.each(programs)("%s prints what it did on its release", (program) =>
  Effect.gen(function* () {
    const [first, second] = yield* Effect.all([freshDatabase, freshDatabase])
    const env = { COMPAT_URL: Redacted.value(first.url), COMPAT_SECOND_URL: Redacted.value(second.url) }
    const { stdout } = yield* Effect.promise((signal) =>
      promisify(execFile)(process.execPath, [join(compat, "dist", `${program}.js`)], { env, signal })
    )
    expect(stdout).toBe(readFileSync(join(compat, "src", `${program}.txt`), "utf8"))
  })
)
