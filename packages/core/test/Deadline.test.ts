import { Database, Deadline, Fanout, Session } from "@effect-fanout/core"
import { describe, expect } from "@effect/vitest"
import { Cause, Duration, Effect, Exit, Predicate } from "effect"
import { cleanedUp, exceeded, failure, millisLeft, now, setUp, story, verdicts } from "./support/story.js"

/** Of the sleeps that end in one tick TestClock wakes the newest first, so this one starts a moment late. */
const aheadOfTimers = (millis: number) => Effect.delay(Effect.sleep(millis - 1), 1)

describe("P1: one deadline", () => {
  story("lets a value or an error through when it comes in time", function* () {
    const { read } = yield* setUp()
    expect(yield* read("SELECT 1 AFTER 99").pipe(Deadline.within("100 millis"))).toEqual([{ n: 1 }])
    expect(yield* Effect.flip(Deadline.within(Effect.fail("mine"), "100 millis"))).toBe("mine")
  })

  story("is fixed once, and shared by statements in a row", function* () {
    const { read, sent } = yield* setUp()
    const error = yield* exceeded(100, Effect.all([1, 2, 3, 4].map((n) => read(`SELECT ${n} AFTER 40`))))
    expect(yield* now).toBe(100)
    expect(error.message).toBe("The deadline of 100ms passed.")
    expect([error.budget, error.elapsed].map(Duration.toMillis)).toEqual([100, 100])
    expect(yield* sent).toHaveLength(3)
  })

  story("starts anew at each run of the effect", function* () {
    const slow = Deadline.within(Effect.sleep(80), "100 millis")
    yield* Effect.all([slow, slow])
    expect(yield* now).toBe(160)
  })

  story("covers connecting", function* () {
    const { read, server } = yield* setUp()
    yield* server.faults({ connect: { delay: Infinity } })
    const { unfinished } = yield* exceeded(100, read("SELECT 1"))
    expect(yield* now).toBe(100)
    expect(unfinished).toMatchObject([{ phase: "connecting", writes: false }])
  })

  story("covers waiting for the pool, and what was queued is never sent", function* () {
    const { read, sent, write } = yield* setUp({ maxConnections: 1 })
    yield* Effect.fork(read("SELECT 1 AFTER 200"))
    yield* Effect.sleep(10)
    const error = yield* exceeded(90, write("INSERT a"))
    expect(error).toMatchObject({ unfinished: [{ phase: "queued", writes: true }], retryable: true })
    expect(yield* verdicts(error.unfinished)).toEqual(["NotSent"])
    yield* cleanedUp
    expect(yield* sent).toEqual(["SELECT 1 AFTER 200"])
  })

  story("covers waiting for a session or a transaction", function* () {
    const { db } = yield* setUp({ maxConnections: 1 })
    yield* db.session
    expect((yield* exceeded(50, db.session)).unfinished).toMatchObject([{ phase: "queued" }])
    expect((yield* exceeded(50, db.transaction(Effect.void))).unfinished).toMatchObject([{ phase: "queued" }])
    expect(yield* db.stats).toMatchObject({ waiting: 0 })
  })

  story("covers reading", function* () {
    const { read, server } = yield* setUp()
    yield* server.on("slow", { rows: [{}, {}, {}, {}], rowDelay: 40 })
    expect((yield* exceeded(100, read("SELECT slow"))).unfinished).toMatchObject([{ phase: "running" }])
    expect(yield* now).toBe(100)
  })

  story("does not wait for a slow clean-up", function* () {
    const { db, running, server } = yield* setUp()
    yield* server.on("UPDATE", { delay: Infinity, undoDelay: 500 })
    yield* exceeded(100, db`UPDATE a`)
    expect(yield* now).toBe(100)
    yield* cleanedUp
    expect(yield* running).toEqual([])
  })

  story("is late only for the caller's own uninterruptible code", function* () {
    const { elapsed } = yield* exceeded(100, Effect.uninterruptible(Effect.sleep(250)))
    expect(yield* now).toBe(250)
    expect(Duration.toMillis(elapsed)).toBe(100)
  })

  story("keeps a defect of a finalizer that it ran", function* () {
    const exit = yield* Effect.never.pipe(Effect.ensuring(Effect.die("boom")), Deadline.within(100), Effect.exit)
    const cause = Exit.isFailure(exit) ? exit.cause : Cause.empty
    expect([Cause.failureOption(cause), Cause.isDie(cause)]).toMatchObject([
      { value: { _tag: "DeadlineExceeded" } },
      true
    ])
    expect(String(exit)).toContain("boom")
  })
})

describe("P1: budgets", () => {
  for (const budget of [0, -5, -Infinity]) {
    story(`${budget} has passed, so the effect does not start`, function* () {
      let started = false
      yield* exceeded(
        budget,
        Effect.sync(() => (started = true))
      )
      expect([started, yield* now]).toEqual([false, 0])
    })
  }

  for (const budget of [Infinity, Duration.infinity, Number.MAX_VALUE, "1000 weeks"] as const) {
    story(`${String(budget)} is no limit`, function* () {
      expect(yield* Deadline.within(Effect.delay(millisLeft, "30 minutes"), budget)).toBe(Infinity)
    })
  }

  for (const budget of [NaN, [NaN, 0], "soon", "", undefined]) {
    story(`${JSON.stringify(String(budget))} is refused`, function* () {
      const { read, sent } = yield* setUp()
      const error = yield* failure("Rejected", Deadline.within(read("SELECT 1"), budget as number))
      expect(error.reason).toBe("invalid")
      expect(error.message).toMatch(/^A deadline's budget must be a duration such as "300 millis", not \S+\.$/)
      expect(yield* sent).toEqual([])
    })
  }

  story("count down in remaining", function* () {
    expect(yield* millisLeft).toBe(Infinity)
    expect(yield* Deadline.within(Effect.delay(millisLeft, 30), "100 millis")).toBe(70)
  })
})

describe("P1: nesting", () => {
  story("an inner deadline can shorten the outer one", function* () {
    const inner = Effect.zip(exceeded(30, Effect.never), millisLeft)
    const [error, left] = yield* Deadline.within(inner, "100 millis")
    expect([Duration.toMillis(error.budget), left]).toEqual([30, 70])
  })

  for (const budget of [100, 500, Infinity]) {
    story(`an inner deadline of ${budget} leaves the expiry at 100 to the outer one`, function* () {
      const { read } = yield* setUp()
      let seen = 0
      const inner = Effect.tap(millisLeft, (left) => void (seen = left)).pipe(
        Effect.zipRight(read("SELECT HANG")),
        Deadline.within(budget),
        Effect.catchIf(Predicate.isTagged("DeadlineExceeded"), () => Effect.succeed("caught"))
      )
      const error = yield* exceeded(100, inner)
      expect([seen, yield* now, error.unfinished.length]).toEqual([100, 100, 1])
    })
  }
})

describe("P1: once it has passed", () => {
  const atTheDeadline = <A, E, R>(effect: Effect.Effect<A, E, R>) =>
    Effect.gen(function* () {
      let reached = false
      const reach = Effect.map(aheadOfTimers(100), () => (reached = true))
      yield* exceeded(100, Effect.zipRight(reach, effect))
      expect(reached).toBe(true)
    })

  story("nothing new is sent, and the error is never a SqlError", function* () {
    const { db, read, sent } = yield* setUp()
    const session = yield* db.session
    yield* read("SELECT 0")
    yield* atTheDeadline(db`SELECT 1`)
    yield* atTheDeadline(read("SELECT 2"))
    yield* atTheDeadline(Fanout.all([read("SELECT 3"), db`SELECT 4`]))
    yield* atTheDeadline(session.send(db`SELECT 5`))
    yield* atTheDeadline(db.transaction(db`SELECT 6`))
    yield* cleanedUp
    expect(yield* sent).toEqual(["SELECT 0"])
  })

  story("nothing is polled or reaped, and the answer is kept for later", function* () {
    const { db } = yield* setUp()
    const session = yield* db.session
    const pending = yield* session.send(db`SELECT 7`)
    yield* atTheDeadline(Session.poll([session], 0))
    yield* atTheDeadline(Session.wait([session]))
    yield* atTheDeadline(session.reap)
    yield* atTheDeadline(pending.await)
    expect((yield* session.reap).rows).toEqual([{ n: 7 }])
  })

  story("a connection that comes free in its tick is not used", function* () {
    const { read, sent, server, write } = yield* setUp({ maxConnections: 1 })
    yield* server.on("slow", { until: Effect.delay(aheadOfTimers(90), 20) })
    yield* Effect.fork(read("SELECT slow"))
    yield* Effect.sleep(10)
    yield* exceeded(100, write("INSERT a"))
    yield* cleanedUp
    expect(yield* sent).toEqual(["SELECT slow"])
  })

  story("a failure in its tick gives the deadline's tag", function* () {
    const { db, read } = yield* setUp()
    yield* read("SELECT 0")
    for (const statement of [db`SELECT FAIL 1054 AFTER 99`, read("SELECT FAIL 1054 AFTER 99")]) {
      const { unfinished } = yield* exceeded(100, Effect.delay<unknown, unknown, never>(statement, 1))
      expect(unfinished).toMatchObject([{ phase: "answered" }])
    }
  })
})

describe("the writes under a deadline", () => {
  story("one that completes in its tick is reported", function* () {
    const { read, write } = yield* setUp()
    yield* read("SELECT 0")
    const error = yield* exceeded(100, Effect.delay(write("INSERT a AFTER 99"), 1))
    expect(error.unfinished).toMatchObject([{ phase: "answered", writes: true }])
    expect(yield* error.unfinished[0]!.verdict).toMatchObject({ _tag: "Completed", answer: { affectedRows: 1 } })
    expect(error.message).toContain("see its verdict")
    expect(Database.isRetryable(error)).toBe(false)
  })

  story("those that ended earlier are listed, and reads are not", function* () {
    const { read, server, write } = yield* setUp()
    yield* server.on("lost", { drop: "reply" })
    const work = [write("INSERT a"), read("SELECT 1"), Effect.ignore(write("INSERT lost")), read("SELECT HANG")]
    const error = yield* exceeded(100, Effect.all(work))
    expect(yield* verdicts(error.finished)).toEqual(["Completed", "Unknown"])
    expect(error.retryable).toBe(false)
  })

  story("only the last 100 are kept", function* () {
    const { write } = yield* setUp()
    const error = yield* exceeded(100, Effect.zipRight(Effect.repeatN(write("INSERT a"), 102), Effect.never))
    expect([error.finished.length, error.omitted]).toEqual([100, 3])
  })

  const wrappers = {
    "an inner deadline": Deadline.within("1 second"),
    "Deadline.detach": Deadline.detach,
    "an uninterruptible region": Effect.uninterruptible
  }
  for (const [name, wrap] of Object.entries(wrappers)) {
    story(`one in ${name} is listed too`, function* () {
      const { write } = yield* setUp()
      const error = yield* exceeded(100, Effect.zipRight(wrap(Effect.orDie(write("INSERT a"))), Effect.never))
      expect([yield* verdicts(error.finished), error.retryable]).toEqual([["Completed"], false])
    })
  }

  story("one in a finalizer that it ran is listed too", function* () {
    const { write } = yield* setUp()
    const error = yield* exceeded(100, Effect.ensuring(Effect.never, Effect.orDie(write("INSERT a"))))
    expect([yield* verdicts(error.finished), error.retryable]).toEqual([["Completed"], false])
  })
})
