import {
  Database,
  Deadline,
  type DeadlineExceeded,
  type Done,
  type OutcomeUnknown,
  type Rejected,
  type Session,
  type SqlError
} from "@effect-fanout/core"
import type { SqlClient } from "@effect/sql/SqlClient"
import type * as Stock from "@effect/sql/SqlError"
import { Duration, Effect, type Scope } from "effect"
import { expectTypeOf } from "vitest"

declare const db: Database.Database
declare const session: Session.Session
declare const errorOf: <A, E, R>(effect: Effect.Effect<A, E, R>) => E
declare const mine: Effect.Effect<number, "mine", "service">

expectTypeOf(db).toExtend<SqlClient>()

// catchTag takes one error out of the channel, and leaves the others.
const read = db.query(db<{ n: number }>`SELECT 1`).pipe(Deadline.within("1 second"))
expectTypeOf(read).toEqualTypeOf<Effect.Effect<ReadonlyArray<{ n: number }>, SqlError | Rejected | DeadlineExceeded>>()
expectTypeOf(errorOf(Effect.catchTag(read, "DeadlineExceeded", Effect.succeed))).toEqualTypeOf<SqlError | Rejected>()
expectTypeOf(errorOf(Effect.catchTag(read, "SqlError", Effect.succeed))).toEqualTypeOf<Rejected | DeadlineExceeded>()
expectTypeOf(errorOf(Effect.catchTag(read, "Rejected", Effect.succeed))).toEqualTypeOf<SqlError | DeadlineExceeded>()
// @ts-expect-error A read has no outcome to be unsure of.
Effect.catchTag(read, "OutcomeUnknown", Effect.succeed)

expectTypeOf(db.write(db`DELETE FROM t`)).toEqualTypeOf<Database.Query<Done, SqlError | Rejected | OutcomeUnknown>>()

// A send can only be refused: what the server says comes at the reap.
expectTypeOf(session.send(db<{ n: number }>`SELECT 1`)).toEqualTypeOf<
  Effect.Effect<Session.Pending<{ n: number }>, Rejected, Scope.Scope>
>()
expectTypeOf(errorOf(session.reap)).toEqualTypeOf<SqlError | Rejected | OutcomeUnknown>()

// Only a budget that could be NaN adds Rejected.
expectTypeOf(Deadline.within(mine, 300)).toEqualTypeOf<Effect.Effect<number, "mine" | DeadlineExceeded, "service">>()
expectTypeOf(errorOf(mine.pipe(Deadline.within(Duration.seconds(1))))).toEqualTypeOf<"mine" | DeadlineExceeded>()
expectTypeOf(errorOf(mine.pipe(Deadline.within(Number("1"))))).toEqualTypeOf<"mine" | DeadlineExceeded | Rejected>()
expectTypeOf(errorOf(Deadline.within(mine, `${Number("1")} millis`))).toEqualTypeOf<
  "mine" | DeadlineExceeded | Rejected
>()
// @ts-expect-error It is no duration.
Deadline.within("soon")

// The plain methods keep the stock error. refine and db.transaction give ours.
const legacy = Effect.zipRight(db`SELECT 1`, mine)
type Ours = SqlError | Rejected | OutcomeUnknown | "mine"
expectTypeOf(errorOf(db.withTransaction(legacy))).toEqualTypeOf<Stock.SqlError | "mine">()
expectTypeOf(Database.refine(legacy)).toEqualTypeOf<Effect.Effect<number, Ours, "service">>()
expectTypeOf(db.transaction(legacy)).toEqualTypeOf<Effect.Effect<number, Ours, "service">>()
expectTypeOf(errorOf(Database.refine(read))).toEqualTypeOf<SqlError | Rejected | DeadlineExceeded>()
Effect.catchTag(db.transaction(db`SELECT 1`), "SqlError", ({ errno }) => Effect.succeed(errno))
// @ts-expect-error The stock error has no errno.
Effect.catchTag(db`SELECT 1`, "SqlError", ({ errno }) => Effect.succeed(errno))
