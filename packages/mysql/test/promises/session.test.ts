import { Cleanup, Session } from "@effect-fanout/core"
import { describe, expect, it } from "@effect/vitest"
import { Effect, Fiber, TestClock } from "effect"
import { admin, eventually, type Untyped } from "../support/index.js"
import { expire, shop, startUntil } from "../support/shop.js"

const rejection = (effect) => Effect.map(Effect.flip(effect), ({ _tag, reason }: Untyped) => `${_tag}(${reason})`)

it.scoped("a session runs a statement that cannot be prepared, as text", () =>
  Effect.gen(function* () {
    const { db, site } = yield* shop()
    const session = yield* db.session
    yield* session.run(db`LOCK TABLES stock WRITE`, { prepared: false })
    expect(yield* site.admin(`SHOW OPEN TABLES FROM ${site.name} LIKE 'stock'`)).toMatchObject([{ In_use: 1 }])
    expect((yield* session.run(db`SELECT ${"it's"} AS word`, { prepared: false })).rows).toEqual([{ word: "it's" }])
  })
)

describe("P2: one statement a connection, one reap an answer", () => {
  it.scoped("refuses a second send, which does not run when the first is killed", () =>
    Effect.gen(function* () {
      const { db, endless, order, orders, running } = yield* shop()
      const session = yield* db.session
      yield* Effect.scoped(
        Effect.gen(function* () {
          yield* session.send(endless)
          yield* running(1)
          expect(yield* rejection(session.send(order(1)))).toBe("Rejected(busy)")
        })
      )
      expect((yield* session.run(db`SELECT 2 AS n`)).rows).toEqual([{ n: 2 }])
      expect(yield* orders).toEqual([])
    })
  )

  it.scoped("gives an answer once, and stays busy until it is reaped", () =>
    Effect.gen(function* () {
      const { db, take } = yield* shop()
      const session = yield* db.session
      expect(yield* rejection(session.reap)).toBe("Rejected(idle)")
      const pending = yield* session.send(take(1))
      yield* Session.wait([session])
      expect(yield* rejection(session.send(take(2)))).toBe("Rejected(busy)")
      expect(yield* session.reap).toMatchObject({ _tag: "Done", affectedRows: 1 })
      expect(yield* rejection(session.reap)).toBe("Rejected(idle)")

      yield* session.send(db`SELECT 2 AS n`)
      expect(yield* rejection(pending.await)).toBe("Rejected(idle)")
      expect((yield* session.reap).rows).toEqual([{ n: 2 }])
    })
  )

  it.scoped("refuses a session, and a reserved connection, after its scope", () =>
    Effect.gen(function* () {
      const { db, order, orders } = yield* shop()
      const session = yield* Effect.scoped(db.session)
      expect(yield* rejection(session.run(order(1)))).toBe("Rejected(closed)")
      expect(yield* rejection(session.reap)).toBe("Rejected(closed)")
      const reserved = yield* Effect.scoped(db.reserve)
      const error = yield* Effect.flip(reserved.executeRaw("INSERT INTO orders VALUES (2)", []))
      expect(error.cause).toMatchObject({ _tag: "Rejected", reason: "closed" })
      expect(yield* orders).toEqual([])
    })
  )

  it.scoped("polls sessions in the order that the server answers them", () =>
    Effect.gen(function* () {
      const { db, lock, running, take } = yield* shop()
      const [first, second] = yield* Effect.all([lock(1), lock(2)])
      const [a, b, unused] = yield* Effect.replicateEffect(db.session, 3)
      yield* Effect.all([a.send(take(1)), b.send(take(2)), running(2)])

      const polling = yield* Effect.fork(Session.poll([a, b, unused], "50 millis"))
      yield* TestClock.adjust("50 millis")
      const { ready, rejected } = yield* Fiber.join(polling)
      expect(ready).toEqual([])
      expect(rejected.map(({ session }) => session.connectionId)).toEqual([unused.connectionId])

      yield* second.release
      expect(yield* Session.wait([a, b])).toBe(b)
      yield* first.release
      yield* Session.wait([a])
      const both = yield* Session.poll([a, b], 0)
      expect(both.ready.map((session) => session.connectionId)).toEqual([b.connectionId, a.connectionId])
    })
  )

  it.scoped("keeps a statement running when only the wait for it is given up", () =>
    Effect.gen(function* () {
      const { db, lock, running, take } = yield* shop()
      const held = yield* lock(1)
      const session = yield* db.session
      const pending = yield* session.send(take(1))
      yield* expire(pending.await, running(1))
      yield* held.release
      expect(yield* pending.await).toMatchObject({ affectedRows: 1 })
    })
  )

  it.scoped("lets concurrent statements of a transaction take turns, each with its own answer", () =>
    Effect.gen(function* () {
      const { db } = yield* shop()
      const numbers = Array.from(Array(50).keys())
      const ask = (n) => Effect.map(db`SELECT ${n} + 0 AS n, CONNECTION_ID() AS thread`, ([row]) => row)
      const rows = yield* db.transaction(Effect.forEach(numbers, ask, { concurrency: "unbounded" }))
      expect(rows).toEqual(numbers.map((n) => ({ n, thread: rows[0].thread })))
    })
  )

  it.scoped("withdraws a statement that waits its turn in a transaction, which can still commit", () =>
    Effect.gen(function* () {
      const { db, lock, order, orders, quantities, running, take } = yield* shop()
      const held = yield* lock(1)
      yield* db.transaction(
        Effect.gen(function* () {
          const blocked = yield* startUntil(take(1), running(1))
          const error = yield* expire(order(1), running(1))
          expect(error.unfinished).toMatchObject([{ phase: "queued" }])
          yield* held.release
          yield* Fiber.join(blocked)
        })
      )
      expect(yield* Effect.all([quantities, orders])).toEqual([[9, 10, 10], []])
    })
  )

  it.scoped("closes a session whose connection is killed", () =>
    Effect.gen(function* () {
      const { db, recovered } = yield* shop()
      yield* Effect.scoped(
        Effect.gen(function* () {
          const session = yield* db.session
          yield* admin("KILL ?", [session.connectionId])
          yield* eventually(session.state, (state) => state === "Closed")
          expect(yield* rejection(session.run(db`SELECT 1`))).toBe("Rejected(closed)")
        })
      )
      yield* recovered
    })
  )
})

describe("clean-up policies", () => {
  it.scoped("drain lets a write finish, and the session's next send waits for it", () =>
    Effect.gen(function* () {
      const { db, lock, running, take } = yield* shop()
      const held = yield* lock(1)
      const session = yield* db.session
      const error = yield* expire(session.run(take(1), { cleanup: Cleanup.drain() }), running(1))
      expect(yield* session.state).toBe("Cleaning")
      const next = yield* startUntil(session.run(db`SELECT qty FROM stock WHERE id = 1`), running(1))
      yield* held.release
      expect((yield* Fiber.join(next)).rows).toEqual([{ qty: 9 }])
      expect(yield* error.unfinished[0].verdict).toMatchObject({ _tag: "Completed", answer: { affectedRows: 1 } })
    })
  )

  it.scoped.each([
    ["close", Cleanup.close()],
    ["drain, once its budget is spent,", Cleanup.drain("20 millis")]
  ])("%s drops the connection and stops the write, which a closed socket alone would not", ([, cleanup]) =>
    Effect.gen(function* () {
      const { db, lock, quantities, recovered, running, take, thread } = yield* shop({ maxConnections: 1 })
      const before = yield* thread
      const held = yield* lock(1)
      const error = yield* expire(db.write(take(1), { cleanup, atomic: true }), running(1))
      expect(yield* error.unfinished[0].verdict).toMatchObject({ _tag: "Unknown" })
      yield* running(0)
      yield* held.release
      yield* recovered
      expect(yield* quantities).toEqual([10, 10, 10])
      expect(yield* thread).not.toBe(before)
    })
  )
})
