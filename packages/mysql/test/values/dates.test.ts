import { afterEach, beforeEach, describe, expect, it, vi } from "@effect/vitest"
import { and, eq, sql as raw } from "drizzle-orm"
import { date, datetime, float, mysqlTable, timestamp } from "drizzle-orm/mysql-core"
import { DateTime, Effect, Stream } from "effect"
import { fromDrizzle, makeDrizzle } from "../../src/Drizzle.js"
import { fromKysely, makeKysely } from "../../src/Kysely.js"
import { LocalServer } from "../../src/testing/index.js"
import { open } from "../hosts/support.js"
import { flavor, freshDatabase, freshDatabaseOn, type Untyped } from "../support/index.js"
import { everyWay, withTables } from "./support.js"

const instant = new Date("2024-07-01T12:00:00.250Z")
const winter = new Date("2024-01-15T12:00:00Z")
const walls = ["2024-01-15 07:00:00.000", "2024-07-01 08:00:00.250"]
/** Both are 01:30 in New York. */
const repeated = [new Date("2024-11-03T05:30:00Z"), new Date("2024-11-03T06:30:00Z")]

const prepare = (options) =>
  Effect.gen(function* () {
    const site = yield* freshDatabase
    yield* site.admin("CREATE TABLE t (stamp TIMESTAMP(3) NULL, wall DATETIME(3))")
    const stored = site.admin("SELECT UNIX_TIMESTAMP(stamp) * 1e3 AS millis, CAST(wall AS CHAR) AS wall FROM t")
    return { stored, ...(yield* open(site.url, options)) }
  })

beforeEach(() => void vi.stubEnv("TZ", "America/New_York"))
afterEach(() => void vi.unstubAllEnvs())

describe.each(["prepared", "text"])("in the %s protocol, from a process in New York", (protocol) => {
  it.scopedLive.each([
    ["UTC", "2024-07-01 12:00:00.250"],
    ["+05:30", "2024-07-01 17:30:00.250"],
    ["-08:00", "2024-07-01 04:00:00.250"]
  ])("timeZone %s sets both ends, also after a reset", ([timeZone, wall]) =>
    Effect.gen(function* () {
      const { db, stored, warnings } = yield* prepare({ protocol, timeZone, maxConnections: 1 })
      yield* Effect.scoped(db.session)
      yield* db`INSERT INTO t VALUES (${instant}, ${instant})`
      expect(yield* stored).toEqual([{ millis: instant.getTime(), wall }])
      expect(yield* db`SELECT * FROM t`).toEqual([{ stamp: instant, wall: instant }])
      expect(warnings).toEqual([])
    })
  )

  it.scopedLive.each([
    ["the server's zone", {}],
    ["a chosen offset", { time_zone: "+09:00" }]
  ] as Array<[string, object]>)(
    "with %s, a TIMESTAMP is the instant and a DATETIME is local time, in each season",
    ([, sessionVariables]) =>
      Effect.gen(function* () {
        const { db, stored, warnings } = yield* prepare({ protocol, timeZone: undefined, sessionVariables })
        const dates = [winter, instant, ...repeated]
        yield* db`INSERT INTO t ${db.insert(dates.slice(0, 2).map((one) => ({ stamp: one, wall: one })))}`
        for (const one of repeated) yield* db`INSERT INTO t VALUES (${one}, NULL)`
        expect(yield* stored).toEqual(dates.map((one, at) => ({ millis: one.getTime(), wall: walls[at] ?? null })))
        const rows = dates.map((one, at) => ({ stamp: one, wall: at < 2 ? one : null }))
        for (const way of yield* everyWay(db, db`SELECT * FROM t`)) expect(way).toEqual(rows)
        for (const [at, one] of dates.entries()) {
          expect(yield* db`SELECT * FROM t WHERE stamp BETWEEN ${one} AND ${one} + INTERVAL 1 SECOND`).toEqual([
            rows[at]
          ])
          expect(yield* db`SELECT UNIX_TIMESTAMP(${one}) * 1e3 AS v`).toEqual([{ v: one.getTime() }])
        }
        expect(yield* db`SELECT wall FROM t WHERE wall IN ${db.in(dates)}`).toHaveLength(2)
        expect(warnings).toEqual([])
      })
  )

  it.scopedLive("NOW() is now, also after a reset, and after the clocks have changed", () =>
    Effect.gen(function* () {
      const { db } = yield* prepare({ protocol, timeZone: undefined, maxConnections: 1 })
      const now = db`SELECT NOW() AS date, UNIX_TIMESTAMP() AS seconds`
      for (const zone of ["America/New_York", "America/New_York", "America/Chicago"]) {
        vi.stubEnv("TZ", zone)
        const [{ date, seconds }] = yield* now
        expect(date).toEqual(new Date(Number(seconds) * 1000))
        if (zone.endsWith("Chicago")) break
        yield* Effect.scoped(Effect.flatMap(db.reserve, (own: Untyped) => own.execute("SET @x = 1", [])))
      }
    })
  )

  it.scopedLive("a session's own time zone is kept, and its TIMESTAMPs are still instants", () =>
    Effect.gen(function* () {
      const { db, stored } = yield* prepare({ protocol, timeZone: undefined })
      const own: Untyped = yield* db.reserve
      yield* own.execute("SET time_zone = '+03:00'", [])
      yield* own.execute("INSERT INTO t (stamp) VALUES (?)", [instant])
      expect(yield* own.execute("SELECT stamp, HOUR(stamp) AS hour FROM t", [])).toEqual([{ stamp: instant, hour: 15 }])
      expect(yield* stored).toMatchObject([{ millis: instant.getTime() }])
    })
  )

  it.scopedLive("both builders store and read the instant", () =>
    Effect.gen(function* () {
      const { db, stored } = yield* prepare({ protocol, timeZone: undefined, maxConnections: 1 })
      const [drizzle, kysely] = [makeDrizzle(), makeKysely<Untyped>()]
      const t = mysqlTable("t", { stamp: timestamp({ fsp: 3 }) })
      const rows = [winter, instant].map((stamp) => ({ stamp }))
      yield* db.write(fromDrizzle(drizzle.insert(t).values(rows)))
      yield* db.write(fromKysely(kysely, kysely.insertInto("t").values(rows)))
      expect((yield* stored).map(({ millis }) => ({ stamp: new Date(millis) }))).toEqual([...rows, ...rows])
      expect(yield* db.query(fromDrizzle(drizzle.select().from(t)))).toEqual([...rows, ...rows])
      expect(yield* db.query(fromKysely(kysely, kysely.selectFrom("t").select("stamp")))).toEqual([...rows, ...rows])
    })
  )

  it.scopedLive("a Date that was read finds its row again, to the microsecond, until it is changed", () =>
    Effect.gen(function* () {
      const { sql } = yield* withTables(
        `CREATE TABLE t (id INT, a DATETIME(6), b TIMESTAMP(4) NULL);
         INSERT INTO t VALUES (1, '2024-07-01 12:00:00.123456', '2024-07-01 12:00:00.1234'), (2, '2024-07-01 12:00:00.123', NULL)`,
        { protocol }
      )
      for (const [{ a, b }] of yield* everyWay(sql, sql`SELECT a, b FROM t WHERE id = 1`)) {
        expect(a).toStrictEqual(new Date(2024, 6, 1, 12, 0, 0, 123))
        expect(yield* sql`SELECT id FROM t WHERE a = ${a} AND b = ${b}`).toEqual([{ id: 1 }])
        a.setMilliseconds(122)
        expect(yield* sql`SELECT id FROM t WHERE a = ${a} + INTERVAL 1000 MICROSECOND`).toEqual([{ id: 2 }])
      }
    })
  )

  it.scopedLive("an early year is read as it is, and a date with zeros is an invalid Date", () =>
    Effect.gen(function* () {
      const { sql } = yield* withTables(
        `SET sql_mode = ''; CREATE TABLE t (a DATE, b DATETIME);
         INSERT INTO t VALUES ('0001-01-01', '0001-01-01'), ('0000-00-00', '2024-00-00')`,
        { protocol }
      )
      for (const rows of yield* everyWay(sql, sql`SELECT * FROM t`)) {
        expect(rows.flatMap(({ a, b }) => [a.getFullYear(), b.getFullYear()])).toEqual([1, 1, NaN, NaN])
      }
    })
  )

  it.scopedLive("a DateTime is bound as a date, wherever a value can go", () =>
    Effect.gen(function* () {
      const { db, stored } = yield* prepare({ protocol })
      const at = DateTime.unsafeMake(instant)
      const zoned = DateTime.unsafeMakeZoned(instant, { timeZone: "Asia/Tokyo" })
      yield* db`INSERT INTO t ${db.insert({ stamp: zoned, wall: null })}`
      yield* db`UPDATE t SET ${db.update({ wall: at })}`
      expect(yield* stored).toEqual([{ millis: instant.getTime(), wall: "2024-07-01 12:00:00.250" }])
      for (const [moment, count] of [
        [DateTime.unsafeMake(instant.getTime() - 1), 1],
        [at, 0]
      ]) {
        const later = db`SELECT * FROM t WHERE wall > ${moment}`
        for (const rows of [later, later.unprepared, db.query(later), Stream.runCollect(later.stream)]) {
          expect([...(yield* rows)]).toHaveLength(count as number)
        }
      }
      expect(yield* db`SELECT * FROM t WHERE wall IN ${db.in([zoned])}`).toHaveLength(1)
    })
  )
})

it.scopedLive("a server in the process's zone keeps it, and stores and reads both instants of a repeated hour", () =>
  Effect.gen(function* () {
    const site = yield* freshDatabaseOn(yield* LocalServer.make({ flavor }))
    yield* site.admin("CREATE TABLE t (stamp TIMESTAMP NULL)")
    const { db } = yield* open(site.url, { timeZone: undefined, maxConnections: 1 })
    const rows = [winter, ...repeated].map((stamp) => ({ stamp }))
    for (const row of rows) yield* db`INSERT INTO t ${db.insert(row)}`
    const all = db`SELECT * FROM t`
    for (const way of yield* everyWay(db, all)) expect(way).toEqual(rows)
    expect(yield* db.batch([db`SELECT 1 AS n`, all, all])).toMatchObject([[{ n: 1 }], rows, rows])
    expect(
      yield* db`SELECT @@time_zone AS zone, HOUR(stamp) AS hour, UNIX_TIMESTAMP(stamp) * 1e3 AS millis FROM t`
    ).toEqual([winter, ...repeated].map((one) => ({ zone: "SYSTEM", hour: one.getHours(), millis: one.getTime() })))
  })
)

it.scopedLive("what a builder has read finds its row again", () =>
  Effect.gen(function* () {
    const { sql } = yield* withTables(`CREATE TABLE t (day DATE, at DATETIME(6), f FLOAT);
      INSERT INTO t VALUES ('2024-01-01', '2024-07-01 12:00:00.123456', 1.2345678)`)
    const [drizzle, kysely] = [makeDrizzle(), makeKysely<Untyped>()]
    const t = mysqlTable("t", { day: date(), at: datetime({ fsp: 6 }), f: float() })
    const [row] = yield* sql.query(fromDrizzle(drizzle.select().from(t)))
    expect(JSON.stringify([row.at, row.f])).toBe('["2024-07-01T12:00:00.123Z",1.2345678]')
    const same = and(eq(t.day, row.day), eq(t.at, row.at), eq(t.f, row.f), raw`${t.at} = ${row.at}`)
    expect(yield* sql.query(fromDrizzle(drizzle.select().from(t).where(same)))).toEqual([row])

    const all = kysely.selectFrom("t").selectAll()
    const [found] = yield* sql.query(fromKysely(kysely, all))
    expect(
      yield* sql.query(
        fromKysely(
          kysely,
          all.where((where) => where.and(found))
        )
      )
    ).toEqual([found])
  })
)
