import { Database, Deadline, Fanout } from "@effect-fanout/core"
import * as Statement from "@effect/sql/Statement"
import { describe, expect } from "@effect/vitest"
import { Cause, Context, Effect, Exit, Fiber, String } from "effect"
import { cleanedUp, exceeded, failure, now, setUp, story, verdicts } from "./support/story.js"

describe("Fanout.all", () => {
  story("runs a record side by side, and keeps its names and their order", function* () {
    const { db, read } = yield* setUp()
    const page = yield* Fanout.all({ a: read("SELECT 1 AFTER 30"), b: db`SELECT 2 AFTER 20`, c: Effect.succeed(3) })
    expect(Object.entries(page)).toEqual([
      ["a", [{ n: 1 }]],
      ["b", [{ n: 2 }]],
      ["c", 3]
    ])
    expect(yield* now).toBe(30)
  })

  story("keeps the order of a tuple, whatever order it finishes in", function* () {
    const { read, write } = yield* setUp()
    const results = yield* Fanout.all([read("SELECT 1 AFTER 30"), write("INSERT a AFTER 10")])
    expect(results).toMatchObject([[{ n: 1 }], { affectedRows: 1 }])
  })

  story("returns at once when it is empty", function* () {
    const { server } = yield* setUp()
    expect([yield* Fanout.all({}), yield* Fanout.all([], { within: 0 }), yield* Fanout.settled([])]).toEqual([
      {},
      [],
      []
    ])
    expect([yield* now, yield* server.log]).toEqual([0, []])
  })

  story("can be run again, and can hold one query twice", function* () {
    const { read, sent } = yield* setUp()
    const query = read("SELECT 1")
    const both = Fanout.all([query, query])
    expect(yield* both).toEqual(yield* both)
    expect(yield* sent).toHaveLength(4)
  })

  story("gives its branches the caller's services", function* () {
    const User = Context.GenericTag<string>("User")
    expect(yield* Effect.provideService(Fanout.all({ user: User }), User, "ann")).toEqual({ user: "ann" })
  })

  story("queues and finishes when it is wider than the pool and its wait queue", function* () {
    const { read, server } = yield* setUp({ maxConnections: 3, maxWaiting: 1 })
    const numbers = Array.from({ length: 12 }, (_, index) => index)
    const rows = yield* Fanout.forEach(numbers, (n) => read(`SELECT ${n} AFTER 10`))
    expect(rows.map(([row]) => row?.n)).toEqual(numbers)
    expect([yield* now, (yield* server.connections).length]).toEqual([40, 3])
  })

  story("runs as many at once as concurrency allows", function* () {
    const { db, read, server } = yield* setUp()
    const branches = [read("SELECT 1 AFTER 30"), db`SELECT 2 AFTER 10`, read("SELECT 3 AFTER 10"), db`SELECT 4`]
    yield* Fanout.all(branches, { concurrency: 2 })
    expect((yield* server.statements).map(({ at }) => at)).toEqual([0, 0, 10, 20])
  })

  story("needs no stack for branches that end at once", function* () {
    const all = yield* Fanout.forEach(Array(5000), (_, index) => Effect.succeed(index), { concurrency: 1 })
    expect(all[4999]).toBe(4999)
  })

  for (const options of [{ concurrency: 0 }, { concurrency: 1.5 }, { concurrency: NaN }, { within: NaN }]) {
    const [name, value] = Object.entries(options)[0]!
    story(`refuses ${name}: ${value}`, function* () {
      const { read, sent } = yield* setUp()
      const error = yield* failure("Rejected", Fanout.all([read("SELECT 1")], options))
      expect([error.message, yield* sent]).toEqual([expect.stringMatching(`^${name} must be .* not ${value}`), []])
    })
  }

  story("refuses a branch that is no Effect", function* () {
    const branches = { a: Effect.void, b: undefined as unknown as Effect.Effect<void> }
    expect(yield* Effect.flip(Fanout.all(branches))).toMatchObject({ message: 'Branch "b" is not an Effect.' })
  })
})

describe("a branch that fails", () => {
  story("cancels its siblings, and the error names it", function* () {
    const { db, killed, read } = yield* setUp()
    const page = Fanout.all({ a: read("SELECT 1 HANG"), b: db`SELECT 2 HANG`, c: db`SELECT FAIL 1054 AFTER 20` })
    const error = yield* failure("SqlError", page)
    expect(error).toMatchObject({ branch: "c", errno: 1054, message: expect.stringMatching(/^Branch "c": A column/) })
    expect(yield* now).toBe(20)
    yield* cleanedUp
    expect(yield* killed).toHaveLength(2)
  })

  story("is named once, by its whole path", function* () {
    const { read } = yield* setUp()
    const error = yield* failure("SqlError", Fanout.all({ page: Fanout.all([Effect.void, read("SELECT FAIL 1054")]) }))
    expect([error.branch, error.message.match(/Branch "[^"]*"/g)]).toEqual(["page/1", ['Branch "page/1"']])
  })

  for (const [name, pool, options] of [
    ["the pool", { maxConnections: 1 }, {}],
    ["concurrency", {}, { concurrency: 1 }]
  ] as const) {
    story(`leaves unsent the siblings that wait for ${name}`, function* () {
      const { db, read, sent, write } = yield* setUp(pool)
      yield* failure(
        "SqlError",
        Fanout.all([read("SELECT FAIL 1054 AFTER 20"), write("INSERT a"), db`INSERT b`], options)
      )
      yield* cleanedUp
      expect(yield* sent).toEqual(["SELECT FAIL 1054 AFTER 20"])
    })
  }

  story("in a fiber of its own leaves unsent the siblings that wait for the pool", function* () {
    const { db, sent } = yield* setUp({ maxConnections: 1 })
    yield* failure("SqlError", Fanout.all([db`SELECT FAIL 1054 AFTER 20`, db`INSERT a`]))
    yield* cleanedUp
    expect(yield* sent).toEqual(["SELECT FAIL 1054 AFTER 20"])
  })

  story("passes on its own error or defect, after its siblings' finalizers", function* () {
    const sibling = Effect.ensuring(Effect.never, Effect.sleep(30))
    expect([yield* Effect.flip(Fanout.all([sibling, Effect.fail("mine")])), yield* now]).toEqual(["mine", 30])
    expect(yield* Effect.exit(Fanout.all([sibling, Effect.die("bug")]))).toEqual(Exit.failCause(Cause.die("bug")))
  })

  story("is retryable only if no sibling may have written", function* () {
    const { read, write } = yield* setUp()
    const failing = [read("SELECT FAIL 1205 AFTER 20"), Deadline.within(read("SELECT HANG"), "20 millis")]
    const retryable = (sibling: Effect.Effect<unknown, unknown>) =>
      Effect.forEach(failing, (branch) => Effect.map(Effect.flip(Fanout.all([sibling, branch])), Database.isRetryable))
    expect(yield* retryable(read("SELECT 1"))).toEqual([true, true])
    expect(yield* retryable(write("INSERT a"))).toEqual([false, false])
    expect(yield* retryable(write("INSERT HANG"))).toEqual([false, false])
  })
})

describe("a fan-out that is cut short", () => {
  story("by its deadline names the unfinished branches, and how far they got", function* () {
    const { db, read, sent, write } = yield* setUp({ maxConnections: 2 })
    const branches = { done: read("SELECT 1"), a: read("SELECT HANG"), b: db`SELECT HANG`, c: write("INSERT c") }
    const error = yield* failure("DeadlineExceeded", Fanout.all(branches, { within: "100 millis" }))
    expect([yield* now, error.branches]).toEqual([100, ["a", "b", "c"]])
    expect(error.message).toContain('"a", "b", "c" unfinished')
    expect(error.unfinished.map(({ branch, phase }) => `${branch} ${phase}`)).toEqual([
      "a running",
      "b running",
      "c queued"
    ])
    expect(yield* verdicts(error.unfinished)).toEqual(["Unknown", "Unknown", "NotSent"])
    expect(yield* sent).toHaveLength(3)
  })

  story("by an enclosing deadline has its branches named too", function* () {
    const { read } = yield* setUp()
    const error = yield* exceeded(100, Fanout.all({ a: read("SELECT 1"), b: read("SELECT HANG") }, { within: 500 }))
    expect([yield* now, error.branches]).toEqual([100, ["b"]])
  })

  story("lists five of many branches in the message", function* () {
    const wide = Fanout.forEach(Array(8), () => Effect.never, { within: 100 })
    expect((yield* failure("DeadlineExceeded", wide)).message).toContain('"0", "1", "2", "3", "4", 3 more unfinished')
  })

  story("by an interruption stops what runs, and sends no more", function* () {
    const { db, killed, read, sent } = yield* setUp({ maxConnections: 2 })
    const fiber = yield* Effect.fork(Fanout.all([read("SELECT 1 HANG"), db`SELECT 2 HANG`, read("SELECT 3")]))
    yield* Effect.delay(Fiber.interrupt(fiber), 10)
    yield* cleanedUp
    expect([(yield* killed).length, (yield* sent).length]).toEqual([2, 2])
  })
})

describe("the tuned path", () => {
  story("applies name transforms, both ways", function* () {
    const { db, sent, server } = yield* setUp({
      transformQueryNames: String.camelToSnake,
      transformResultNames: String.snakeToCamel
    })
    yield* server.on("SELECT", { rows: [{ unit_price: 5 }] })
    const bare = db.withoutTransforms() as Database.Database
    const results = yield* Fanout.all([
      db.query(db`SELECT ${db("unitPrice")}`),
      bare.query(bare`SELECT ${bare("unitPrice")}`)
    ])
    expect(results).toEqual([[{ unitPrice: 5 }], [{ unit_price: 5 }]])
    expect(yield* sent).toEqual(["SELECT `unit_price`", "SELECT `unitPrice`"])
  })

  story("turns a name transform that throws into a defect, and keeps the connection", function* () {
    const { db, read } = yield* setUp({ transformResultNames: (name) => JSON.parse(name) })
    expect(Cause.isDie(yield* Effect.cause(Fanout.all([read("SELECT 1")])))).toBe(true)
    expect(yield* db.stats).toMatchObject({ idle: 1, inUse: 0 })
  })

  story("honours a statement transformer, once", function* () {
    const { db, read, sent, write } = yield* setUp()
    const tagged = Statement.withTransformer((statement, sql) => Effect.succeed(sql`${statement} /* tag */`))
    yield* tagged(Fanout.all([read("SELECT 1"), write("INSERT a"), db`SELECT 2`]))
    yield* tagged(Deadline.within(read("SELECT 3"), "1 second"))
    expect(yield* sent).toEqual(["SELECT 1", "INSERT a", "SELECT 2", "SELECT 3"].map((sql) => `${sql} /* tag */`))
  })
})
