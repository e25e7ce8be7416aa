import { Database } from "@effect-fanout/core"
import { describe, expect, it } from "@effect/vitest"
import { Effect, Schema } from "effect"
import { eventually } from "../support/index.js"
import { makeDatabase, shop } from "../support/shop.js"
import { ledgerShop } from "./support.js"

describe("the ledger's table", () => {
  it.scoped("is not created without the option", () =>
    Effect.gen(function* () {
      const { column, db, order } = yield* shop()
      yield* db.transaction(order(1))
      expect(yield* column("SHOW TABLES")).toEqual(["orders", "stock"])
    })
  )

  it.scoped("is created on first use, by many processes at once, under any name", () =>
    Effect.gen(function* () {
      const { column, orders, site } = yield* shop()
      const write = (id) =>
        Effect.flatMap(makeDatabase({ url: site.url, ledger: { table: "my ledger?'" } }), (db) =>
          db.transaction(db`INSERT INTO orders VALUES (${id})`)
        )
      yield* Effect.forEach([1, 2, 3, 4, 5, 6], write, { concurrency: 6 })
      expect([(yield* orders).length, yield* column("SELECT COUNT(*) FROM `my ledger?'`")]).toEqual([6, [7]])
    })
  )

  it.scoped("says which grants it needs, and works from the exported DDL with no right to create", () =>
    Effect.gen(function* () {
      const { db, order, orders, site } = yield* shop({ ledger: true })
      yield* site.admin(`REVOKE CREATE ON ${site.name}.* FROM ${site.name}`)
      const error = yield* Effect.flip(db.transaction(order(1)))
      expect(error.message).toMatch(/fanout_ledger.*Grant.*ledgerDdl/)
      expect(yield* db.transaction(db`SELECT 1 AS n`)).toEqual([{ n: 1 }])
      yield* site.admin(Database.ledgerDdl())
      yield* db.transaction(order(2))
      expect(yield* orders).toEqual([2])
    })
  )

  it.scoped.each([
    [Database.ledgerDdl().replace("InnoDB", "MyISAM"), /MyISAM.*InnoDB/],
    ["CREATE TABLE fanout_ledger (id INT PRIMARY KEY)", /other columns/],
    [Database.ledgerDdl().replace("VARBINARY(256)", "VARCHAR(256)"), /other columns/],
    [Database.ledgerDdl().replace(" PRIMARY KEY", ""), /other columns/]
  ] as const)("of the wrong form is refused, with nothing applied: %#", ([ddl, advice]) =>
    Effect.gen(function* () {
      const { db, order, orders, site } = yield* shop({ ledger: true })
      yield* site.admin(ddl)
      expect((yield* Effect.flip(db.transaction(order(1)))).message).toMatch(advice)
      expect((yield* Effect.flip(db.once("k", order(1)))).message).toMatch(advice)
      expect(yield* orders).toEqual([])
    })
  )

  it.scoped("is made again after it was dropped", () =>
    Effect.gen(function* () {
      const { db, order, orders, site } = yield* ledgerShop()
      yield* site.admin("DROP TABLE fanout_ledger")
      yield* Effect.retry(db.transaction(order(1)), { while: Database.isRetryable, times: 1 })
      expect(yield* orders).toEqual([1])
    })
  )

  it.scoped("opens the rows and the ids of format version 1", () =>
    Effect.gen(function* () {
      const { db, site } = yield* shop({ ledger: { keep: Infinity } })
      yield* site.admin(`
        CREATE TABLE fanout_ledger (
          id VARBINARY(256) NOT NULL PRIMARY KEY, applied TINYINT NOT NULL, at BIGINT NOT NULL,
          fingerprint VARBINARY(1024), result MEDIUMBLOB, KEY by_time (at)
        ) ENGINE = InnoDB;
        INSERT INTO fanout_ledger VALUES ('m', 0, 0, NULL, x'00'), ('korder 1', 1, 1798000000000, 'cart 7', '{"value":42}')`)
      const repeat = (fingerprint) => db.once("order 1", Effect.succeed(0), { result: Schema.Number, fingerprint })
      expect(yield* repeat("cart 7")).toBe(42)
      expect(yield* Effect.flip(repeat("cart 8"))).toMatchObject({ detail: "fingerprint" })
    })
  )

  it.scoped("dates a transaction's row as its id, by the server's clock and not the client's", () =>
    Effect.gen(function* () {
      // Under TestClock it stays 1970 for the client, and the server's clock may be read as soon as the database is made.
      const before = Date.now()
      const { db, order } = yield* ledgerShop()
      yield* db.transaction(order(1))
      const [{ at, inId }] = yield* db<{ at: number; inId: string }>`
        SELECT at, CONV(HEX(SUBSTRING(id, 2, 6)), 16, 10) AS inId FROM fanout_ledger WHERE id LIKE 't%'`
      expect(Number(at)).toBe(Number(inId))
      expect(Number(at)).toBeGreaterThanOrEqual(before)
      expect(Number(at)).toBeLessThanOrEqual(Date.now())
    })
  )

  it.scoped("is pruned by the server's clock, from two processes, beside a writer that holds a new key", () =>
    Effect.gen(function* () {
      const { db, keys, order, records, site } = yield* ledgerShop({ ledger: { keep: "1 hour" }, cancel: false })
      const hoursAgo = (hours) => Date.now() - hours * 3_600_000
      const rows = (prefix, count, at) => Array.from({ length: count }, (_, n) => [`${prefix}${n}`, 1, at])
      const insert = "INSERT INTO fanout_ledger (id, applied, at) VALUES ?"
      yield* site.lockRows("INSERT INTO fanout_ledger (id, applied, at) VALUES ('k10 held', 0, 9e15)")
      yield* site.admin(insert, [[...rows("k", 1800, hoursAgo(2)), ...rows("t", 5, hoursAgo(0.5))]])
      const second = (yield* shop({ url: site.url, ledger: { keep: "1 hour" } })).db
      yield* Effect.all([second.transaction(Effect.void), db.transaction(order(1))])
      yield* eventually(keys, (count) => count === 0)
      expect(yield* records).toBe(6)
    })
  )
})
