import { afterEach, describe, expect, it, vi } from "@effect/vitest"
import { DateTime, Effect, Stream } from "effect"
import { open } from "../hosts/support.js"
import { freshDatabase } from "../support/index.js"

const instant = new Date("2024-07-01T12:00:00.250Z")

const prepare = (options) =>
  Effect.gen(function* () {
    vi.stubEnv("TZ", "America/New_York")
    const site = yield* freshDatabase
    yield* site.admin("CREATE TABLE t (stamp TIMESTAMP(3) NULL, wall DATETIME(3))")
    const stored = site.admin("SELECT UNIX_TIMESTAMP(stamp) * 1e3 AS millis, CAST(wall AS CHAR) AS wall FROM t")
    return { stored, ...(yield* open(site.url, options)) }
  })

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

  it.scopedLive("zones that disagree get one warning, and dates are stored as the stock client does", () =>
    Effect.gen(function* () {
      const options = { protocol, timeZone: undefined, sessionVariables: { time_zone: "+00:00" } }
      const { db, stored, warnings } = yield* prepare(options)
      yield* Effect.scoped(Effect.replicateEffect(db.reserve, 3, { concurrency: 3 }))
      yield* db`INSERT INTO t VALUES (${instant}, ${instant})`
      expect(yield* stored).toMatchObject([{ wall: "2024-07-01 08:00:00.250" }])
      expect(warnings).toEqual([expect.stringMatching(/at -05:00.*is \+00:00.*timeZone option/)])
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
