// Our client on either edition, through its own calls or through those of a plain SqlClient. All run under a deadline.
import type * as Core from "@effect-fanout/core"
import type { Effect, Stream } from "effect"
import type { Client, Rows, Sql } from "./client.js"

/** The modules of one edition. */
export interface Edition extends Pick<typeof Core, "Deadline" | "Fanout"> {
  readonly Effect: typeof Effect
  readonly countRows: (rows: Stream.Stream<unknown, unknown>) => Effect.Effect<number, unknown>
}

const within = 60_000

export const fromDatabase = (db: Core.Database.Database, edition: Edition, style: string | null): Client => {
  const { countRows, Deadline, Effect, Fanout } = edition
  const run = <A>(effect: Effect.Effect<A, unknown>) => Effect.runPromise(Deadline.within(effect, within))
  const statementOf = ({ strings, values }: Sql) => db<object>(strings, ...values)

  if (style === "plain") {
    const all = (statements: Array<Sql>): Effect.Effect<Array<Rows>, unknown> =>
      Effect.all(statements.map(statementOf), { concurrency: "unbounded" })
    return {
      read: (statement) => run(statementOf(statement)),
      readText: (text, values) => run(db.unsafe(text, values)),
      fanOut: (statements) => run(all(statements)),
      snapshot: (statements) => run(db.withTransaction(all(statements))),
      transact: (statements) => run(db.withTransaction(Effect.forEach(statements, statementOf))),
      batch: (statements) => run(db.withTransaction(db.batch(statements.map(statementOf)))),
      insert: (entries) => run(db`INSERT INTO entries ${db.insert(entries)}`),
      stream: (statement) => run(countRows(statementOf(statement).stream))
    }
  }

  const query = (statement: Sql) => db.query(statementOf(statement))
  return {
    read: (statement) => run(query(statement)),
    readText: (text, values) => run(db.query(db.unsafe(text, values))),
    fanOut: (statements) => Effect.runPromise(Fanout.forEach(statements, query, { within })),
    snapshot: (statements) => run(db.transaction(Fanout.forEach(statements, query), { readOnly: true })),
    transact: (statements) => run(db.transaction(Effect.forEach(statements, (one) => db.write(statementOf(one))))),
    batch: (statements) => run(db.transaction(db.batch(statements.map(statementOf)))),
    insert: (entries) => run(db.write(db`INSERT INTO entries ${db.insert(entries)}`)),
    stream: (statement) => run(countRows(db.stream(statementOf(statement))))
  }
}
