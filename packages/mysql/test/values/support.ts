import { Effect, Stream } from "effect"
import { open } from "../hosts/support.js"
import { freshDatabase, type Untyped } from "../support/index.js"

/** A database with the given tables, and a client with no time zone set. */
export const withTables = (schema: string, options = {}) =>
  Effect.gen(function* () {
    const site = yield* freshDatabase
    yield* site.admin(schema)
    const { db, warnings } = yield* open(site.url, { timeZone: undefined, ...options })
    return { admin: site.admin, site, sql: db as Untyped, warnings }
  })

/** The rows of a read each way that it can go: new, repeated, unprepared and streamed. */
export const everyWay = (sql, statement): Effect.Effect<Array<Untyped>, Untyped> =>
  Effect.all(
    [statement, statement, statement, statement.unprepared, sql.query(statement)].concat(
      [statement.stream, sql.stream(statement)].map((rows) => Effect.map(Stream.runCollect(rows), (all) => [...all]))
    )
  ) as Untyped
