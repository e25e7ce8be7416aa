import { describe, expect, it } from "@effect/vitest"
import { Effect, ExecutionStrategy, Exit, Fiber, Redacted, Scope, TestClock } from "effect"
import { spawn } from "node:child_process"
import { once } from "node:events"
import { fileURLToPath } from "node:url"
import { eventually, onEffect4, type Untyped } from "../support/index.js"
import { makeDatabase, shop, startUntil } from "../support/shop.js"

const program = fileURLToPath(new URL("fixtures/app.js", import.meta.url))

const launch = (url, cleanupBudget) =>
  Effect.acquireRelease(
    Effect.sync(() => {
      const env = { ...process.env, APP_URL: Redacted.value<string>(url) }
      const child = spawn(process.execPath, [program, cleanupBudget], { env, stdio: ["pipe", "ignore", "inherit"] })
      const exited = once(child, "exit")
      return { child, exited: Effect.promise(() => exited) }
    }),
    ({ child }) => Effect.sync(() => child.kill("SIGKILL"))
  )

// Effect 4's runMain exits with 130 after a signal, and Effect 3's with 0.
// The statements can never finish and the silence never ends, so an exit at all shows that neither was waited for.
describe.each([
  ["SIGTERM", (child) => child.kill("SIGTERM"), onEffect4 ? 130 : 0],
  ["the end of its work", (child) => child.stdin.end(), 0]
])("P10: a process exits on %s", (_, stop, code) => {
  it.scoped("with statements running, which are stopped and not applied", () =>
    Effect.gen(function* () {
      const { lock, quantities, running, site } = yield* shop()
      const held = yield* lock(1)
      const { child, exited } = yield* launch(site.url, 30_000)
      yield* running(2)
      stop(child)
      expect(yield* exited).toEqual([code, null])
      yield* running(0)
      yield* held.release
      yield* eventually(site.connections, (open) => open.length === 0)
      expect(yield* quantities).toEqual([10, 10, 10])
    })
  )

  it.scoped("with a silent server", () =>
    Effect.gen(function* () {
      const { lock, proxy, running } = yield* shop()
      yield* lock(1)
      const { child, exited } = yield* launch(proxy.url, 200)
      yield* Effect.all([running(2), proxy.silence])
      stop(child)
      expect(yield* exited).toEqual([code, null])
    })
  )
})

describe("P10: closing a database", () => {
  const closable = (config) =>
    Effect.gen(function* () {
      const scope = yield* Effect.scopeWith((outer) => Scope.fork(outer, ExecutionStrategy.sequential))
      const db = yield* Scope.extend(makeDatabase(config), scope)
      return { db, close: Scope.close(scope, Exit.void) }
    })

  it.scoped("stops what runs, rolls back what is open, refuses who waits, and leaves no connection", () =>
    Effect.gen(function* () {
      const { orders, proxy, site } = yield* shop()
      const { close, db } = yield* closable({ url: proxy.url, maxConnections: 1 })
      const work = Effect.zipRight(db`INSERT INTO orders VALUES (1)`, db`SELECT SLEEP(600)`)
      const asleep = eventually(site.running, ([thread]) => thread?.state === "User sleep")
      const running = yield* startUntil(db.transaction(work), asleep)
      const queued = eventually(db.stats, ({ waiting }) => waiting === 1)
      const waiting = yield* startUntil(db.write(db`INSERT INTO orders VALUES (2)`), queued)

      yield* close
      expect(yield* Effect.flip(Fiber.join(running))).toMatchObject({ _tag: "SqlError", reason: "interrupted" })
      expect(yield* Effect.flip(Fiber.join(waiting))).toMatchObject({ _tag: "Rejected", reason: "closed" })
      expect(yield* Effect.flip(db.query(db`SELECT 1`))).toMatchObject({ _tag: "Rejected", reason: "closed" })
      yield* eventually(site.connections, (open) => open.length === 0)
      expect(yield* orders).toEqual([])
    })
  )

  it.scoped.each([
    ["a statement runs", ({ running }) => running(1)],
    ["it is connecting", ({ proxy }) => Effect.flatMap(proxy.hold(/^SET NAMES/), (hold: Untyped) => hold.reached)]
  ])("takes no more than the clean-up budget if the server goes silent while %s", ([, moment]) =>
    Effect.gen(function* () {
      const context = yield* shop()
      const { proxy } = context
      const { close, db } = yield* closable({ url: proxy.url, cleanupBudget: "1 second" })
      const caller = yield* startUntil(db.query(db`SELECT SLEEP(600)`), moment(context))
      yield* proxy.silence
      const closing = yield* Effect.fork(close)
      yield* TestClock.adjust("1 second")
      yield* Fiber.join(closing)
      expect(Exit.isFailure(yield* Fiber.await(caller))).toBe(true)
      yield* eventually(proxy.connections, ({ open }) => open === 0)
    })
  )
})
