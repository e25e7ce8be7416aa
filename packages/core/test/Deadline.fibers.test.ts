import { Deadline, Fanout } from "@effect-fanout/core"
import { describe, expect } from "@effect/vitest"
import { Effect, Exit, Fiber, FiberRef, Stream } from "effect"
import { cleanedUp, exceeded, millisLeft, now, setUp, story } from "./support/story.js"

describe("P1: a deadline does not bind", () => {
  story("after its within has ended", function* () {
    const { read } = yield* setUp()
    yield* exceeded(100, Effect.never)
    expect([yield* millisLeft, yield* read("SELECT 1 AFTER 200")]).toEqual([Infinity, [{ n: 1 }]])
  })

  story("in a finalizer", function* () {
    const { applied, db } = yield* setUp()
    yield* exceeded(100, Effect.ensuring(Effect.never, Effect.orDie(db`INSERT a AFTER 20`)))
    expect([yield* applied, yield* now]).toEqual([["INSERT a AFTER 20"], 120])
  })

  story("in whatever a finalizer runs", function* () {
    const { applied, db, write } = yield* setUp()
    const finalizer = Effect.all([
      Fanout.all([write("INSERT tuned"), db`INSERT plain`]),
      Effect.all([db`INSERT left`, db`INSERT right`], { concurrency: 2 }),
      Effect.timeout(db`INSERT timed`, 50),
      Deadline.within(db`INSERT within`, 50),
      Effect.flatten(Fanout.optional(db`INSERT optional`)),
      db.transaction(db`INSERT transaction`),
      Effect.flatMap(Effect.forkDaemon(Effect.interruptible(db`INSERT forked`)), Fiber.join),
      Stream.runDrain(db.stream(db`SELECT 1`)),
      Effect.flatMap(db.session, (session) => session.run(db`INSERT session`))
    ])
    yield* exceeded(100, Effect.ensuring(Effect.never, Effect.orDie(Effect.scoped(finalizer))))
    expect([(yield* applied).length, yield* now]).toEqual([10, 100])
  })

  story("in a finalizer that began before it passed", function* () {
    const { applied, db } = yield* setUp()
    const finalizer = Effect.orDie(Effect.all([db`INSERT a AFTER 150`, db`INSERT b`]))
    yield* exceeded(100, Effect.ensuring(Effect.void, finalizer))
    expect(yield* applied).toHaveLength(2)
  })

  story("for more than a second in a daemon that such a finalizer waits for", function* () {
    const { applied, db } = yield* setUp()
    const forked = Effect.forkDaemon(Effect.interruptible(Effect.all([db`INSERT a AFTER 150`, db`INSERT b`])))
    const error = yield* exceeded(100, Effect.ensuring(Effect.void, Effect.orDie(Effect.flatMap(forked, Fiber.join))))
    expect([(yield* applied).length, error.retryable, yield* now]).toEqual([2, false, 1100])
  })

  story("in a daemon that outlives it", function* () {
    const { read } = yield* setUp()
    const later = Effect.delay(Effect.zip(millisLeft, read("SELECT 1")), 200)
    const daemon = yield* Deadline.within(Effect.forkDaemon(later), "100 millis")
    expect(yield* Fiber.join(daemon)).toEqual([Infinity, [{ n: 1 }]])
  })

  story("in a daemon whose statement it saw running", function* () {
    const { read } = yield* setUp()
    const scope = yield* Effect.scope
    let daemon!: Fiber.Fiber<unknown, unknown>
    const start = Effect.map(Effect.forkIn(read("SELECT 1 AFTER 100"), scope), (fiber) => (daemon = fiber))
    yield* exceeded(100, Effect.zipRight(start, Effect.never))
    expect(yield* Fiber.join(daemon)).toEqual([{ n: 1 }])
  })

  story("in a fiber that joins one that was forked under it", function* () {
    let child!: Fiber.Fiber<void>
    const start = Effect.map(Effect.forkDaemon(Effect.void), (fiber) => (child = fiber))
    yield* Effect.fork(Deadline.within(Effect.zipRight(start, Effect.never), "100 millis"))
    yield* Effect.sleep(10)
    yield* Fiber.join(child)
    expect(yield* millisLeft).toBe(Infinity)
  })

  story("under Deadline.detach", function* () {
    const { applied, db } = yield* setUp()
    expect(yield* Deadline.within(Deadline.detach(millisLeft), "100 millis")).toBe(Infinity)
    const audit = Effect.forkDaemon(Deadline.detach(Effect.delay(db`INSERT audit`, 120)))
    yield* exceeded(100, Effect.zipRight(audit, Effect.uninterruptible(Effect.sleep(150))))
    expect(yield* applied).toEqual(["INSERT audit"])
  })

  story("in the fibers of a database that was made under it", function* () {
    const { read, server } = yield* Deadline.within(setUp(), "10 millis")
    yield* server.faults({ connect: { delay: 50 } })
    yield* exceeded(20, read("SELECT 1"))
    yield* Effect.sleep(30)
    expect(yield* read("SELECT 2").pipe(Deadline.within("1 milli"))).toEqual([{ n: 2 }])
  })
})

describe("P1: a deadline and fibers", () => {
  story("a fork outlives within, and ends with the fiber that called within", function* () {
    const { killed, read } = yield* setUp()
    const caller = Effect.gen(function* () {
      const forks = Effect.all([Effect.fork(read("SELECT 1 AFTER 200")), Effect.fork(read("SELECT HANG"))])
      const [first, second] = yield* Deadline.within(forks, "100 millis")
      expect(yield* Fiber.join(first)).toEqual([{ n: 1 }])
      return second
    })
    const second = yield* Effect.flatMap(Effect.fork(caller), Fiber.join)
    expect(Exit.isInterrupted(yield* Fiber.await(second))).toBe(true)
    yield* cleanedUp
    expect(yield* killed).toEqual(["SELECT HANG"])
  })

  story("a fork is stopped when the deadline passes", function* () {
    const { killed, read } = yield* setUp()
    yield* exceeded(100, Effect.zipRight(Effect.fork(read("SELECT HANG")), Effect.never))
    yield* cleanedUp
    expect(yield* killed).toEqual(["SELECT HANG"])
  })

  story("a scoped fork sends nothing while a finalizer delays its interruption", function* () {
    const { db, sent } = yield* setUp()
    const fork = Effect.forkScoped(Effect.delay(db`INSERT late`, 120))
    yield* exceeded(100, fork.pipe(Effect.zipRight(Effect.never), Effect.ensuring(Effect.sleep(200)), Effect.scoped))
    yield* cleanedUp
    expect(yield* sent).toEqual([])
  })

  // Effect 3 only: on Effect 4 a value is provided to an effect, and nothing flows back out of it.
  story("a FiberRef that is set inside stays set", function* () {
    const ref = yield* FiberRef.make("before")
    yield* Deadline.within(FiberRef.set(ref, "inside"), "100 millis")
    expect(yield* FiberRef.get(ref)).toBe("inside")
  })

  story("it works in an uninterruptible region", function* () {
    const { read } = yield* setUp()
    yield* Effect.uninterruptible(exceeded(100, read("SELECT HANG")))
    expect(yield* now).toBe(100)
  })

  story("it stops every branch of a concurrent Effect.all, queued ones unsent", function* () {
    const { db, killed, sent } = yield* setUp({ maxConnections: 2 })
    const all = Effect.forEach([1, 2, 3, 4], (n) => db.unsafe(`SELECT ${n} HANG`), { concurrency: "unbounded" })
    const { unfinished } = yield* exceeded(100, all)
    expect([yield* now, unfinished.map(({ phase }) => phase)]).toEqual([
      100,
      ["running", "running", "queued", "queued"]
    ])
    yield* cleanedUp
    expect([(yield* sent).length, (yield* killed).length]).toEqual([2, 2])
  })

  story("inside a concurrent Effect.all, it is interrupted when a sibling fails", function* () {
    const { db, killed } = yield* setUp()
    const branches = [Deadline.within(db`SELECT HANG`, "1 second"), Effect.delay(Effect.fail("sibling"), 20)]
    expect(yield* Effect.flip(Effect.all(branches, { concurrency: 2 }))).toBe("sibling")
    expect(yield* now).toBe(20)
    yield* cleanedUp
    expect(yield* killed).toEqual(["SELECT HANG"])
  })

  story("an interrupted caller stays interrupted, after the finalizers inside", function* () {
    const fiber = yield* Effect.fork(Deadline.within(Effect.ensuring(Effect.never, Effect.sleep(200)), "100 millis"))
    yield* Effect.sleep(10)
    const exit = yield* Fiber.interrupt(fiber)
    expect([Exit.isInterrupted(exit), yield* now]).toEqual([true, 210])
  })
})

describe("P1: a fiber that a finished branch forked", () => {
  const outcomeBeside = (sibling) =>
    Effect.gen(function* () {
      const { applied, write } = yield* setUp()
      const forks = Effect.fork(Effect.delay(write("INSERT forked"), 200))
      yield* Effect.ignore(Fanout.all([forks, sibling, Effect.sleep(50)], { within: 100 }))
      yield* Effect.sleep(500)
      return yield* applied
    })

  story("stops when the deadline passes", function* () {
    expect(yield* outcomeBeside(Effect.never)).toEqual([])
  })

  story("stops with the branches that a failure cancels", function* () {
    expect(yield* outcomeBeside(Effect.delay(Effect.fail("no"), 10))).toEqual([])
  })

  story("lives on when the fan-out succeeds", function* () {
    expect(yield* outcomeBeside(Effect.void)).toEqual(["INSERT forked"])
  })
})
