import type { Compiled, Database, OutcomeUnknown, Rejected, SqlError } from "@effect-fanout/core"
import { fromDrizzle, makeDrizzle } from "@effect-fanout/mysql/Drizzle"
import { defineRelations } from "drizzle-orm"
import type { EffectMysql2Database } from "drizzle-orm/effect-mysql2"
import { datetime, int, mysqlTable } from "drizzle-orm/mysql-core"
import type { Effect } from "effect"
import { expectTypeOf } from "vitest"

declare const db: Database.Database
declare const onEffect: EffectMysql2Database
declare const errorOf: <A, E, R>(effect: Effect.Effect<A, E, R>) => E

type Sales = Compiled.Compiled<{ id: number; soldAt: Date | null }>

const sales = mysqlTable("sales", { id: int().primaryKey(), soldAt: datetime("sold_at") })
const drizzle = makeDrizzle({ relations: defineRelations({ sales }) })

expectTypeOf(fromDrizzle(drizzle.query.sales.findFirst())).toEqualTypeOf<Sales>()
expectTypeOf(fromDrizzle(drizzle.query.sales.findMany())).toEqualTypeOf<Sales>()
expectTypeOf(fromDrizzle(onEffect.select().from(sales))).toEqualTypeOf<Sales>()
expectTypeOf(errorOf(db.transaction(onEffect.delete(sales)))).toEqualTypeOf<SqlError | Rejected | OutcomeUnknown>()
