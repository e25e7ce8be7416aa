import { describe, expect, it } from "@effect/vitest"
import { Database } from "@effect-fanout/core"
import { Mysql } from "@effect-fanout/mysql"
import { Context, Duration, Effect, Exit, Fiber, Layer, Scope } from "effect"
import { once } from "node:events"
import { connect } from "node:net"
import workspace from "../../../../package.json" with { type: "json" }
import { eventually, freshDatabase } from "../../../mysql/test/support/index.js"
import { seed } from "../../src/dashboard/seed.js"
import { serve } from "../../src/dashboard/serve.js"
import { startDashboard, startDemo } from "../process.js"

/** Interrupting it closes the request. */
const get = (url) =>
  Effect.tryPromise(async (signal) => {
    const response = await fetch(url, { signal })
    return { status: response.status, body: await response.text() }
  })

/** By default the budget is out of reach, so that no deadline can be what stops a query. */
const service = Effect.fnUntraced(function* ({ budget = "1 hour", ...options } = {}) {
  const db = yield* freshDatabase
  const scope = yield* Effect.acquireRelease(Scope.make(), (scope) => Scope.close(scope, Exit.void))
  const context = yield* Layer.buildWithScope(
    Mysql.layer({ url: db.url, cleanupBudget: "10 seconds", ...options }),
    scope
  )
  const start = Effect.zipRight(seed, serve({ port: 0, budget: Duration.decode(budget) }))
  const url = yield* Effect.provide(Scope.extend(start, scope), context)
  return { db, url, pool: Context.get(context, Database.Database), stop: Scope.close(scope, Exit.void) }
})

const blocked = (db, count) =>
  eventually(db.running, (all) => all.filter(({ state }) => /lock/i.test(state)).length === count)

describe("statuses", () => {
  it.scopedLive("200 has five panels from the tables, as text, and the timeline and the pool", () =>
    Effect.gen(function* () {
      const { db, url } = yield* service()
      yield* db.admin("UPDATE products SET title = '<b>Honey</b>' WHERE id = 3")
      const [{ euros }] = yield* db.admin(
        "SELECT FORMAT(SUM(qty * price) / 100, 0) AS euros FROM orders, products p WHERE p.id = product AND status <> 'draft'"
      )
      const { body, status } = yield* get(url)
      expect(status).toBe(200)
      for (const text of [`€${euros} `, ">120 ", "&#60;b&#62;Honey", ">Cocoa ", ">79 ", "of 10 connections"]) {
        expect(body).toContain(text)
      }
      expect(body.match(/reaped at/g)).toHaveLength(5)
    })
  )

  it.scopedLive.each([
    ["/?sellers=broken", 200, /1 missing[^]*<b>SqlError<.*sellers.*errno 1054/],
    ["/?ratings=garbled", 200, /1 missing[^]*<b>BadRows</],
    ["/?orders=garbled", 500, /<b>BadRows</],
    ["/?revenue=broken", 502, /<b>SqlError<.*revenue.*errno 1054/],
    ["/?stock=1;DROP", 400, /^A panel's mode must be one of: ok, slow, broken, garbled/],
    ["/health", 200, /"maxConnections":10/],
    ["/nothing", 404, /^$/]
  ])("%s", ([path, status, text]) =>
    Effect.gen(function* () {
      const { db, url } = yield* service()
      const response = yield* get(url + path)
      expect(response).toEqual({ status, body: expect.stringMatching(text) })
      expect(response.body).not.toMatch(new RegExp(`SELECT|missing_column|${db.name}`))
    })
  )

  it.scopedLive("503 when the pool is full and nobody may wait", () =>
    Effect.gen(function* () {
      const { pool, url } = yield* service({ maxConnections: 1, maxWaiting: 0 })
      yield* pool.session
      expect(yield* get(url)).toEqual({ status: 503, body: expect.stringContaining("<b>Rejected<") })
    })
  )

  it.scopedLive("504 when a required panel is slow, and then nothing runs", () =>
    Effect.gen(function* () {
      const { db, url } = yield* service({ budget: "300 millis" })
      expect(yield* get(`${url}/?stock=slow`)).toEqual({
        status: 504,
        body: expect.stringContaining("<b>DeadlineExceeded<")
      })
      expect(yield* db.running).toEqual([])
    })
  )
})

it.scopedLive("a closed request kills its queries, and the pool keeps their connections", () =>
  Effect.gen(function* () {
    const { db, pool, url } = yield* service()
    const lock = yield* db.lockTable("orders")
    const request = yield* Effect.fork(get(url))
    const threads = yield* blocked(db, 3)

    yield* Fiber.interrupt(request)
    yield* eventually(pool.stats, ({ inUse }) => inUse === 0)
    expect(yield* db.running).toEqual([])
    expect((yield* db.connections).map(({ id }) => id)).toEqual(expect.arrayContaining(threads.map(({ id }) => id)))

    yield* lock.release
    expect((yield* get(url)).status).toBe(200)
  })
)

describe("stopping", () => {
  it.scopedLive("kills the queries of a request that does not end, and closes every connection", () =>
    Effect.gen(function* () {
      const { db, stop, url } = yield* service()
      yield* db.lockTable("orders")
      const request = yield* Effect.fork(get(url))
      yield* blocked(db, 3)

      yield* stop
      expect(Exit.isFailure(yield* request.await)).toBe(true)
      expect(yield* eventually(db.connections, (open) => open.length === 0)).toEqual([])
    })
  )

  it.scopedLive("SIGTERM ends the program with status 0, in spite of a slow request and a silent client", () =>
    Effect.gen(function* () {
      const { child, ended, url } = yield* startDashboard(["--budget", "20000"])
      const { hostname, port } = new URL(url)
      const silent = connect(Number(port), hostname).on("error", () => {})
      yield* Effect.promise(() => once(silent, "connect"))
      const request = yield* Effect.fork(get(`${url}/?stock=slow`))
      yield* eventually(get(`${url}/health`), ({ body }) => JSON.parse(body).inUse > 0)

      child.kill("SIGTERM")
      expect(yield* ended).toMatchObject({
        code: 0,
        stderr: "",
        stdout: expect.stringMatching(/^The dashboard is at .*\n$/)
      })
      // Had the program waited for its deadline, the request would have had a 504.
      expect(Exit.isFailure(yield* request.await)).toBe(true)
    })
  )

  it.scopedLive("SIGTERM gets through the shell that runs the demo script", () =>
    Effect.gen(function* () {
      const script = `${workspace.scripts.demo.replace("tsc -b", "true")} "$@"`
      const { child, ended } = yield* startDashboard([], ["sh", "-c", script, "demo"])
      child.kill("SIGTERM")
      expect((yield* ended).code).toBe(0)
    })
  )
})

it.scopedLive("a port that is taken is a clear error", () =>
  Effect.gen(function* () {
    const { url } = yield* service()
    const { ended } = yield* startDemo(["dashboard", "--port", new URL(url).port])
    expect(yield* ended).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/^The dashboard cannot listen.*EADDRINUSE.*\n$/)
    })
  })
)
