// Which migrations are still to run, and the effect of each.
import type { MigrationError, ResolvedMigration } from "@effect/sql/Migrator"
import type { SqlClient } from "@effect/sql/SqlClient"
import { Effect, Predicate } from "effect"
import { migrationError } from "../host/migrator.js"

export interface Step {
  readonly id: number
  readonly name: string
  readonly effect: Effect.Effect<unknown, unknown, SqlClient>
}

/** The largest value of the table's INTEGER UNSIGNED, and the length of its VARCHAR. */
const largestId = 2 ** 32 - 1
const longestName = 255

/** A CommonJS file that is imported has its default export one level deeper. */
const defaultOf = (module: unknown): unknown =>
  !Effect.isEffect(module) && Predicate.hasProperty(module, "default") ? defaultOf(module.default) : module

const load = ([id, name, imported]: ResolvedMigration): Effect.Effect<Step, MigrationError, SqlClient> => {
  const failure = (why: string, cause?: unknown) =>
    Effect.fail(migrationError("ImportError", `Migration "${id}_${name}" ${why}.`, cause))
  return Effect.matchEffect(Effect.catchAllDefect(imported, Effect.fail), {
    onFailure: (cause) => failure("could not be imported", cause),
    onSuccess: (module) => {
      const effect = defaultOf(module)
      if (!Effect.isEffect(effect)) return failure("must have an Effect as its default export")
      return Effect.succeed({ id, name, effect: effect as Step["effect"] })
    }
  })
}

const refusalOf = ([id, name]: ResolvedMigration, latest: number): MigrationError | undefined => {
  const refuse = (why: string) => migrationError("BadState", `Migration "${id}_${name}" ${why}`)
  // It would run, and then fail to be recorded.
  if (!Number.isInteger(id) || id < 0 || id > largestId || [...name].length > longestName) {
    return refuse(`needs a whole id from 0 to ${largestId}, and a name of at most ${longestName} characters.`)
  }
  if (id > latest) return undefined
  return refuse(
    `has not run, but the later migration ${latest} has. Give it an id above ${latest}, ` +
      "or add its row to the table of migrations if the database already has its changes."
  )
}

/** All are checked and imported before the first one runs. */
export const plan = (
  all: ReadonlyArray<ResolvedMigration>,
  recorded: ReadonlySet<number>
): Effect.Effect<ReadonlyArray<Step>, MigrationError, SqlClient> => {
  const sorted = all.toSorted(([a], [b]) => a - b)
  const repeated = sorted.find(([id], index) => id === sorted[index + 1]?.[0])
  if (repeated !== undefined) {
    return Effect.fail(migrationError("Duplicates", `More than one migration has the id ${repeated[0]}.`))
  }
  const latest = [...recorded].reduce((a, b) => Math.max(a, b), -1)
  return Effect.forEach(
    sorted.filter(([id]) => !recorded.has(id)),
    (migration) => {
      const refusal = refusalOf(migration, latest)
      return refusal === undefined ? load(migration) : Effect.fail(refusal)
    }
  )
}
