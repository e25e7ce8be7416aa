// What holds for a statement holds for a builder's query.
import { Database, Fanout, Replicas } from "@effect-fanout/core"
import { describe, expect, it } from "@effect/vitest"
import { eq, sql } from "drizzle-orm"
import { Effect, Fiber, Stream } from "effect"
import { sql as raw } from "kysely"
import { fromDrizzle } from "../../src/Drizzle.js"
import { fromKysely } from "../../src/Kysely.js"
import { onLiveClock } from "../../src/testing/internal/liveClock.js"
import { eventually, type Untyped } from "../support/index.js"
import { expire, startUntil, verdicts } from "../support/shop.js"
import { buyers, drizzle, kysely, withSales } from "./support.js"

const builders = [
  {
    name: "Drizzle",
    bare: () => drizzle.select().from(buyers),
    endless: fromDrizzle(drizzle.select({ slept: sql`SLEEP(600)` }).from(buyers)),
    find: (id) => fromDrizzle(drizzle.select({ fullName: buyers.fullName }).from(buyers).where(eq(buyers.id, id))),
    add: (id) => fromDrizzle(drizzle.insert(buyers).values({ id, fullName: "New" })),
    rename: (id) => fromDrizzle(drizzle.update(buyers).set({ fullName: "UPDATED" }).where(eq(buyers.id, id)))
  },
  {
    name: "Kysely",
    bare: () => kysely.selectFrom("buyers").selectAll(),
    endless: fromKysely(kysely, kysely.selectFrom("buyers").select(raw`SLEEP(600)`.as("slept"))),
    find: (id) => fromKysely(kysely, kysely.selectFrom("buyers").select("fullName").where("id", "=", id)),
    add: (id) => fromKysely(kysely, kysely.insertInto("buyers").values({ id, fullName: "New" })),
    rename: (id) => fromKysely(kysely, kysely.updateTable("buyers").set({ fullName: "UPDATED" }).where("id", "=", id))
  }
]

describe.each(builders)("$name", ({ add, bare, endless, find, rename }: Untyped) => {
  it.scoped("a deadline stops a fan-out's reads on the server, more times than the pool has connections", () =>
    Effect.gen(function* () {
      const { db, recovered, running } = yield* withSales({ maxConnections: 2 })
      for (let round = 0; round < 3; round++) {
        const error = yield* expire(Fanout.all({ a: db.query(endless), b: db.query(endless) }), running(2))
        expect(error.unfinished.map(({ writes }) => writes)).toEqual([false, false])
        expect(Database.isRetryable(error)).toBe(true)
        yield* recovered
      }
      const both = { ada: db.query(find(1), { pipeline: true }), grace: db.query(find(2), { pipeline: true }) }
      expect(yield* Fanout.all(both)).toEqual({ ada: [{ fullName: "Ada" }], grace: [{ fullName: "Grace" }] })
    })
  )

  it.scoped("a write that times out on a lock gets its verdict", () =>
    Effect.gen(function* () {
      const { db, running, site } = yield* withSales()
      const held = yield* site.lockRows("SELECT * FROM buyers FOR UPDATE")
      const error = yield* expire(db.write(rename(1), { atomic: true }), running(1))
      expect(yield* verdicts(error.unfinished)).toEqual(["NotApplied"])
      yield* held.release
      expect(yield* db.query(find(1))).toEqual([{ fullName: "Ada" }])
    })
  )

  it.scoped("it joins the transaction around it, and its errors are typed", () =>
    Effect.gen(function* () {
      const { db } = yield* withSales()
      const body = Effect.gen(function* () {
        yield* db.write(add(3))
        expect(yield* db.query(find(3))).toEqual([{ fullName: "New" }])
        yield* db.write(add(1))
      })
      expect(yield* Effect.flip(db.transaction(body))).toMatchObject({ _tag: "SqlError", errno: 1062 })
      expect(yield* db.query(find(3))).toEqual([])
    })
  )

  it.scoped("a deadlock is retryable", () =>
    Effect.gen(function* () {
      const { db, rival, running } = yield* withSales()
      const other = yield* rival
      // The server rolls back the transaction that has changed fewer rows.
      for (const sql of ["BEGIN", "DELETE FROM sales", "DELETE FROM buyers WHERE id = 2"]) yield* other.query(sql)
      const both = db.transaction(Effect.zipRight(db.write(rename(1)), db.write(rename(2))))
      const blocked = eventually(running(1), ([thread]) => thread.sql.endsWith("= 2"))
      const fiber = yield* startUntil(both, blocked)
      yield* other.query("DELETE FROM buyers WHERE id = 1")
      expect(yield* Effect.flip(Fiber.join(fiber))).toMatchObject({ _tag: "SqlError", errno: 1213, retryable: true })
    })
  )

  it.scoped("replicas take its reads, and refuse its writes", () =>
    Effect.gen(function* () {
      const { db } = yield* withSales()
      const replicas = yield* Replicas.make({ only: db })
      expect(yield* replicas.read((db) => db.query(find(1)))).toEqual([{ fullName: "Ada" }])
      const ambient = Effect.flatMap(Database.Database, (db) => db.query(find(2)))
      expect(yield* replicas.run(ambient)).toEqual([{ fullName: "Grace" }])
      const write = Effect.flatMap(Database.Database, (db) => db.write(add(3)))
      expect(yield* Effect.flip(replicas.run(write))).toMatchObject({ _tag: "Rejected", reason: "invalid" })
    }).pipe(onLiveClock)
  )

  it.scoped("a write that is passed as a read, and a query that was not compiled, are refused unsent", () =>
    Effect.gen(function* () {
      const { db } = yield* withSales()
      const refusals = [
        [db.query(add(3)), /db\.write/],
        [Fanout.all({ added: db.query(add(3)) }), /db\.write/],
        [Stream.runDrain(db.stream(add(3))), /db\.write/],
        [db.query(bare()), /fromDrizzle\(query\) or fromKysely/],
        [db.write(bare()), /fromDrizzle\(query\) or fromKysely/],
        [Stream.runDrain(db.stream(bare())), /fromDrizzle\(query\) or fromKysely/]
      ] as Array<Untyped>
      for (const [call, message] of refusals) {
        expect(yield* Effect.flip(call)).toMatchObject({ _tag: "Rejected", message: expect.stringMatching(message) })
      }
      expect(yield* db.query(find(3))).toEqual([])
    })
  )

  it("an instance that only builds queries says so when one is executed", async () => {
    const error = await bare()
      .execute()
      .catch((error) => error)
    expect((error.cause ?? error).message).toMatch(/only builds queries/)
  })
})

it("the adapters name what they take", () => {
  expect(() => fromDrizzle(drizzle.select().from(buyers).prepare() as Untyped)).toThrow(/fromDrizzle takes/)
  expect(() => (fromKysely as Untyped)(kysely.selectFrom("buyers").selectAll())).toThrow(/fromKysely takes/)
})
