import { Mysql } from "@effect-fanout/mysql"
import { Effect } from "effect"
import { mkdtempSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { freshDatabase } from "../../mysql/test/support/index.js"
import { perform } from "../src/runner/perform.js"

/** Runs an effect with a `Database` on a fresh database. */
export const withDatabase = (effect, options = {}) =>
  Effect.flatMap(freshDatabase, ({ url }) => Effect.provide(Effect.scoped(effect), Mysql.layer({ url, ...options })))

/** The report of a scenario, on a fresh database. */
export const reportOf = (example) =>
  Effect.flatMap(freshDatabase, ({ url }) => perform(example, Effect.succeed({ url })))

/** The report of an example that must start servers of its own. */
export const ownReportOf = (example) => perform(example, Effect.dieMessage("It asked for the shared server."))

export const folder = Effect.acquireRelease(
  Effect.sync(() => mkdtempSync(join(tmpdir(), "fanout-demo-"))),
  (path) => Effect.sync(() => rmSync(path, { recursive: true }))
)
