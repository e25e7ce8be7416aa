// This file is for Effect 3 only: @effect/sql-drizzle and @effect/sql-kysely have no release for Effect 4.
import * as EffectDrizzle from "@effect/sql-drizzle/Mysql"
import * as EffectKysely from "@effect/sql-kysely/Mysql"
import { SqlClient } from "@effect/sql/SqlClient"
import { expect, it } from "@effect/vitest"
import { eq, sql } from "drizzle-orm"
import { Effect } from "effect"
import { CamelCasePlugin, sql as raw } from "kysely"
import { fromDrizzle } from "../../src/Drizzle.js"
import { fromKysely } from "../../src/Kysely.js"
import type { Untyped } from "../support/index.js"
import { expire } from "../support/shop.js"
import { buyers, drizzleConfig, type Tables, withSales } from "./support.js"

const ada = [{ id: 1, fullName: "Ada" }]

it.scoped("an instance of @effect/sql-drizzle works as before, and its queries can be cancelled once compiled", () =>
  Effect.gen(function* () {
    const { db, recovered, running } = yield* withSales()
    // Its declarations are read as CommonJS, and so name another copy of Drizzle's classes.
    const drizzle: Untyped = yield* Effect.provideService(EffectDrizzle.make(drizzleConfig), SqlClient, db)
    const find = () => drizzle.select().from(buyers).where(eq(buyers.id, 1))
    expect(yield* find()).toEqual(ada)
    expect(yield* db.query(fromDrizzle(find()))).toEqual(ada)
    expect((yield* Effect.flip(db.query(find()))).message).toMatch(/fromDrizzle/)
    yield* expire(db.query(fromDrizzle(drizzle.select({ slept: sql`SLEEP(600)` }).from(buyers))), running(1))
    yield* recovered
  })
)

it.scoped("an instance of @effect/sql-kysely works as before, and its SELECT is a read once compiled", () =>
  Effect.gen(function* () {
    const { db, recovered, running } = yield* withSales()
    const make = EffectKysely.make<Tables>({ plugins: [new CamelCasePlugin()] })
    const kysely = yield* Effect.provideService(make, SqlClient, db)
    const find = kysely.selectFrom("buyers").selectAll().where("id", "=", 1)
    expect(yield* find as Untyped).toHaveLength(1)
    expect(yield* db.query(fromKysely(kysely, find))).toEqual(ada)
    expect((yield* Effect.flip(db.query(find as Untyped))).message).toMatch(/fromKysely/)
    const endless = fromKysely(kysely, kysely.selectFrom("buyers").select(raw`SLEEP(600)`.as("slept")))
    expect((yield* expire(db.query(endless), running(1))).unfinished).toMatchObject([{ writes: false }])
    yield* recovered
  })
)
