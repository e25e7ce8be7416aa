// The types that are particular to Effect 4. The type tests of packages/ are checked on Effect 4 as well.
import { Database, Deadline, Fanout, type Rejected, type SqlError, type SqlErrorReason } from "@effect-fanout/core"
import type { DeadlineExceeded, OutcomeUnknown } from "@effect-fanout/core"
import { Mysql } from "@effect-fanout/mysql"
import type { MysqlClient } from "@effect/sql-mysql2"
import { Config, Effect, type Layer, type Result, Schema } from "effect"
import type { SqlClient, SqlError as Stock } from "effect/sql"
import { expectTypeOf } from "vitest"

declare const db: Database.Database
declare const error: SqlError

expectTypeOf(db).toExtend<SqlClient.SqlClient>()
expectTypeOf(Effect.service(Database.Database)).toEqualTypeOf<
  Effect.Effect<Database.Database, never, Database.Database>
>()

// It stands wherever the stock layer does.
expectTypeOf(Mysql.layer({ disablePreparedStatements: true })).toExtend<
  Layer.Layer<MysqlClient.MysqlClient | SqlClient.SqlClient, Rejected>
>()
Mysql.layerConfig({ url: Config.Redacted("URL"), maxConnections: Config.Int("POOL") })

expectTypeOf(Fanout.optional(Effect.succeed(1))).toEqualTypeOf<
  Effect.Effect<Result.Result<number, DeadlineExceeded | Rejected>>
>()

expectTypeOf(error).toExtend<Stock.SqlError>()
expectTypeOf(error.reason).toEqualTypeOf<Stock.SqlErrorReason>()
expectTypeOf(error.kind).toEqualTypeOf<SqlErrorReason>()
Effect.catchReason(db.write(db`DELETE FROM t`), "SqlError", "UniqueViolation", ({ constraint }) =>
  Effect.log(constraint)
)

expectTypeOf(db.batch([db<{ a: 1 }>`SELECT 1`, db<{ b: 2 }>`SELECT 2`])).toEqualTypeOf<
  Effect.Effect<readonly [ReadonlyArray<{ a: 1 }>, ReadonlyArray<{ b: 2 }>], Stock.SqlError>
>()

expectTypeOf(db.once("key", Effect.succeed(new Date()), { result: Schema.Date })).toEqualTypeOf<
  Effect.Effect<Date, SqlError | Rejected | OutcomeUnknown>
>()

// An object can hold a NaN, as a number can.
expectTypeOf(Deadline.within(Effect.void, { seconds: Number("1") })).toEqualTypeOf<
  Effect.Effect<void, DeadlineExceeded | Rejected>
>()
