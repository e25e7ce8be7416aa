// However an error is printed, and whatever it is nested in, it shows no value.
import { Database, Deadline, Fanout, Shards } from "@effect-fanout/core"
import { describe, expect, it } from "@effect/vitest"
import { Cause, Effect, Logger, Stream } from "effect"
import { format, inspect } from "node:util"
import type { Untyped } from "./support/index.js"
import { shop } from "./support/shop.js"

const secret = "ann@example.com"

const printed = (error: Untyped) =>
  Effect.gen(function* () {
    const lines = [
      String(error),
      format("%o", error),
      JSON.stringify(error),
      JSON.stringify(error, Object.getOwnPropertyNames(error)),
      inspect(error, { depth: Infinity, getters: true }),
      inspect(error, { depth: 12, showHidden: true, customInspect: false }),
      Cause.pretty(Cause.fail(error), { renderErrorCause: true })
    ]
    const formats: Untyped = Logger
    for (const one of [formats.jsonLogger ?? formats.formatJson, formats.logfmtLogger ?? formats.formatLogFmt]) {
      const logger = Logger.make((entry) => void lines.push(one.log(entry)))
      const log = Effect.zipRight(Effect.logError(error), Effect.logError(Cause.fail(error)))
      yield* Effect.provide(log, Logger.replace(Logger.defaultLogger, logger))
    }
    expect(lines).toHaveLength(11)
    return lines.join("\n")
  })

const withUser = (options = {}) =>
  Effect.gen(function* () {
    const made = yield* shop(options)
    yield* made.site.admin("CREATE TABLE users (email VARCHAR(50), UNIQUE KEY by_email (email))")
    yield* made.site.admin("INSERT INTO users VALUES (?)", [secret])
    return { ...made, insert: made.db`INSERT INTO users VALUES (${secret})` }
  })

describe.each(["prepared", "text"])("under the %s protocol, printing shows no value", (protocol) => {
  it.scopedLive("that the server quotes, while serverMessage has it", () =>
    Effect.gen(function* () {
      const { db, insert, site } = yield* withUser({ protocol })
      yield* site.admin("CREATE PROCEDURE refuse(who TEXT) SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = who")
      const cases = [
        [1062, insert, "for key"],
        [1062, db.unsafe(`INSERT INTO users VALUES ('${secret}')`), "by_email"],
        [1062, db`INSERT INTO users SELECT email FROM users`, "by_email"],
        [1064, db.unsafe(`SELECT 1 FROM users WHER email = '${secret}'`), "near 'email = …"],
        [1366, db`INSERT INTO orders VALUES (${secret})`, "serverMessage"],
        [1644, db`CALL refuse(${secret})`, "serverMessage"]
      ] as const
      for (const [errno, statement, shown] of cases) {
        const error: Untyped = yield* Effect.flip(
          Fanout.all({ branch: db.write(statement) }).pipe(Effect.withSpan("a"))
        )
        const sqlError = error._tag === "OutcomeUnknown" ? error.cause : error
        expect(sqlError.errno).toBe(errno)
        expect(sqlError.serverMessage).toContain(secret)
        const text = yield* printed(error)
        expect(text).toContain(shown)
        expect(text).not.toContain(secret)
      }
    })
  )

  it.scopedLive("of an error that is carried by another", () =>
    Effect.gen(function* () {
      const { db, insert, site } = yield* withUser({ protocol })
      const quoted = db`SELECT 1 FROM users WHERE ExtractValue('<a/>', CONCAT('~', ${secret}))`
      const shards = yield* Shards.make({ a: db })
      yield* site.admin(
        "CREATE PROCEDURE unsure(who TEXT) SIGNAL SQLSTATE 'HY000' SET MESSAGE_TEXT = who, MYSQL_ERRNO = 1180"
      )
      const unsure = db`CALL unsure(${secret})`
      const carriers: Array<readonly [string, Effect.Effect<unknown, Untyped, Untyped>]> = [
        ["SqlError", db.withTransaction(insert)],
        ["SqlError", Stream.runDrain(quoted.stream)],
        ["SqlError", unsure],
        ["OutcomeUnknown", Database.refine(unsure)],
        [
          "Rejected",
          db.transaction(Effect.zipRight(Effect.ignore(unsure), Effect.flip(db.write(insert))).pipe(Effect.flip))
        ],
        ["TooFewShards", shards.partial().scatter((one) => one.query(quoted))],
        ["DeadlineExceeded", Deadline.within(Effect.zipRight(Effect.ignore(insert), Effect.never), "500 millis")]
      ]
      for (const [tag, effect] of carriers) {
        const error = yield* Effect.flip(effect as Effect.Effect<unknown, Untyped>)
        expect(error._tag).toBe(tag)
        expect(yield* printed(error), tag).not.toContain(secret)
        if (tag === "DeadlineExceeded") expect(yield* printed(yield* error.finished[0].verdict)).not.toContain(secret)
      }
    })
  )

  it.scopedLive("of a statement that is still running at its deadline", () =>
    Effect.gen(function* () {
      const { db, insert, site } = yield* withUser({ protocol })
      yield* db.ready
      yield* site.lockTable("users")
      const error: Untyped = yield* Effect.flip(Deadline.within(insert, "200 millis"))
      expect(error.unfinished).toHaveLength(1)
      expect(yield* printed(error)).not.toContain(secret)
      expect(yield* printed(yield* error.verdict)).not.toContain(secret)
    })
  )
})
