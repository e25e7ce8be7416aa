// A small schema, and a database that reaches it through a FaultProxy.
//
// The pool runs on the live clock, with a clean-up budget that no healthy clean-up can use up. Deadlines run on
// TestClock, which a test moves once the server is where it wants it. So nothing depends on how fast the machine is.
import { Deadline, type DeadlineExceeded, type Work } from "@effect-fanout/core"
import { Mysql } from "@effect-fanout/mysql"
import { FaultProxy } from "@effect-fanout/mysql/testing"
import { Reactivity } from "@effect/experimental"
import { expect } from "@effect/vitest"
import { Effect, Fiber, TestClock } from "effect"
import { onLiveClock } from "../../src/testing/internal/liveClock.js"
import { connect, eventually, freshDatabaseOn, server, type Untyped } from "./index.js"

const schema = `
  CREATE TABLE stock (id INT PRIMARY KEY, qty INT NOT NULL);
  INSERT INTO stock VALUES (1, 10), (2, 10), (3, 10);
  CREATE TABLE orders (id INT PRIMARY KEY)`

/** The statements that tests get stuck in. The driver's own, such as a connection's set-up, also show as running. */
const slow = /SLEEP|UPDATE|BENCHMARK|GET_LOCK\(DATABASE|numbers/

/** A scoped database on the caller's clock. */
export const makeDatabase = (config) => Effect.provide(Mysql.make(config), Reactivity.layer)

/** `on` is the server. With `testClock`, the pool's own limits follow TestClock too. The rest configures the database. */
export const shop = ({ on = server, testClock = false, ...config }: Record<string, Untyped> = {}) =>
  Effect.gen(function* () {
    const site = yield* freshDatabaseOn(on)
    yield* site.admin(schema)
    const proxy = yield* FaultProxy.make(site.url)
    const make = makeDatabase({ url: proxy.url, cleanupBudget: "30 seconds", ...config })
    const db = yield* testClock ? make : onLiveClock(make)
    yield* Effect.addFinalizer(() => Effect.orDie(proxy.heal))

    const column = (sql) => Effect.map(site.admin(sql), (rows) => rows.map((row) => Object.values(row)[0]))
    const running = (count) =>
      eventually(
        Effect.map(site.running, (threads) => threads.filter(({ sql }) => slow.test(sql))),
        (threads) => threads.length === count
      )
    const stats = (expected) =>
      eventually(db.stats, (now) => Object.entries(expected).every(([key, value]) => now[key] === value))
    const thread = Effect.map(db`SELECT CONNECTION_ID() AS id`, ([{ id }]) => id)

    return {
      db,
      proxy,
      site,
      column,
      /** Waits until the server runs this many of the database's slow statements. */
      running,
      /** Waits until the pool shows these figures. */
      stats,
      /** The thread of the connection that the next statement gets. */
      thread,
      /** What has been committed, as another connection sees it. */
      quantities: column("SELECT qty FROM stock ORDER BY id"),
      orders: column("SELECT id FROM orders ORDER BY id"),
      order: (id) => db`INSERT INTO orders VALUES (${id})`,
      take: (id) => db`UPDATE stock SET qty = qty - 1 WHERE id = ${id}`,
      lock: (id) => site.lockRows(`SELECT * FROM stock WHERE id = ${id} FOR UPDATE`),
      /** Outlasts any test, so it can only end by being stopped. */
      endless: db`SELECT SLEEP(600) AS slept`,
      /** A scoped connection of another client, which `running` does not count. */
      rival: Effect.tap(connect(on.rootUrl), (link) => link.query(`USE ${site.name}`)),
      /** Waits until nothing is in use, running or locked, and checks that the database still answers. */
      recovered: Effect.gen(function* () {
        yield* stats({ inUse: 0, waiting: 0 })
        yield* running(0)
        yield* eventually(site.admin("SELECT * FROM stock FOR UPDATE NOWAIT; SELECT * FROM orders FOR UPDATE NOWAIT"))
        expect(yield* db`SELECT 'well' AS state`).toEqual([{ state: "well" }])
      })
    }
  })

/** Starts an effect, and gives its fiber once `moment` has come. Fails if the effect ends before that. */
export const startUntil = <A, E, R, R2>(effect: Effect.Effect<A, E, R>, moment: Effect.Effect<unknown, unknown, R2>) =>
  Effect.gen(function* () {
    const fiber = yield* Effect.fork(effect)
    const early = Effect.flatMap(Fiber.await(fiber), (exit) => Effect.dieMessage(`It ended too early: ${exit}`))
    yield* Effect.raceFirst(moment, early)
    return fiber
  })

/**
 * Runs an effect under a deadline that passes at `moment`, and gives the `DeadlineExceeded`. The deadline is as long as
 * `connectTimeout`, since the pool refuses a shorter one as soon as a login has been slow in real time.
 */
export const expire = <A, E, R, R2>(effect: Effect.Effect<A, E, R>, moment: Effect.Effect<unknown, unknown, R2>) =>
  Effect.gen(function* () {
    const fiber = yield* startUntil(Deadline.within(effect, "10 seconds"), moment)
    yield* TestClock.adjust("10 seconds")
    const error = yield* Effect.flip(Fiber.join(fiber))
    expect(error).toMatchObject({ _tag: "DeadlineExceeded" })
    return error as DeadlineExceeded
  })

/** The tags of the verdicts of a deadline's `unfinished` or `finished` statements. */
export const verdicts = (works: ReadonlyArray<Work>) =>
  Effect.forEach(works, (work) => Effect.map(work.verdict, ({ _tag }) => _tag))

/** Fills the table `numbers` with 1 to 1,000, and gives a statement of a billion rows that start to come at once. */
export const billionRows = ({ db, site }: Effect.Effect.Success<ReturnType<typeof shop>>) =>
  Effect.as(
    site.admin("CREATE TABLE numbers (n INT PRIMARY KEY); INSERT INTO numbers VALUES ?", [
      Array.from({ length: 1000 }, (_, index) => [index + 1])
    ]),
    db`SELECT /*+ NO_BNL() */ a.n, REPEAT('x', 200) AS filler FROM numbers a, numbers b, numbers c`
  )
