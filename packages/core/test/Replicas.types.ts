import { type Database, type Rejected, Replicas, type SqlError } from "@effect-fanout/core"
import { Effect } from "effect"
import { expectTypeOf } from "vitest"

declare const replicas: Replicas.Replicas
declare const db: Database.Database

expectTypeOf(replicas.read((db) => db.query(db<{ id: number }>`SELECT id FROM t`))).toEqualTypeOf<
  Effect.Effect<ReadonlyArray<{ id: number }>, SqlError | Rejected>
>()

// @ts-expect-error A write is not a declared read.
replicas.read((db) => db.write(db`DELETE FROM t`))
// @ts-expect-error A plain statement may write.
replicas.read((db) => db`SELECT 1`)
// @ts-expect-error An effect around a read may do anything.
replicas.read((db) => Effect.tap(db.query(db`SELECT 1`), db`DELETE FROM t`))
// @ts-expect-error A transaction may write.
replicas.read((db) => db.transaction(db.query(db`SELECT 1`)))
// @ts-expect-error A lag limit needs a way to measure.
Replicas.make({ db }, { lag: { limit: "1 second" } })
