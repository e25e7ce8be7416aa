// What every Driver must do. It runs over FakeServer and over the mysql2 driver, so the fake cannot drift from real
// servers.
import type { Driver } from "@effect-fanout/core/internal"
import * as Statement from "@effect/sql/Statement"
import { describe, expect, type it } from "@effect/vitest"
import { Effect, type Scope } from "effect"
import type { YieldWrap } from "effect/Utils"
import { connected, unconnected } from "./link.js"

/** The statements that a backend must understand. */
export const sql = {
  echo: "SELECT ? AS a, ? AS b",
  unknownColumn: "SELECT nope",
  unknownTable: "DROP TABLE nope",
  /** Its value is then among the backend's `stored`. */
  insert: "INSERT INTO items (name) VALUES (?)",
  /** Waits while the backend's `lock` is held, and stores "gate". */
  gated: "UPDATE items SET name = 'gate' WHERE id = 1",
  setVariable: "SET @v = 'set'",
  variable: "SELECT @v AS v",
  schema: "SELECT DATABASE() AS name",
  /** `n` from 1 to 1,000. */
  thousand: "SELECT n FROM numbers ORDER BY n",
  /** More rows than any buffer holds. */
  endless: "SELECT a.n, REPEAT('x', 200) AS pad FROM numbers a, numbers b, numbers c"
}

/** A fresh server, and a view of it that does not go through the driver. */
export interface Backend {
  readonly driver: Driver.Driver
  /** A driver whose user may not use its schema. */
  readonly denied: Driver.Driver
  readonly schema: string
  readonly otherSchema: string
  readonly lock: Effect.Effect<{ readonly release: Effect.Effect<void> }, unknown, Scope.Scope>
  /** Gives SQL that loses a deadlock, when sent by a transaction that has run `gated`. */
  readonly deadlock: Effect.Effect<string, unknown, Scope.Scope>
  /** The committed values, sorted. */
  readonly stored: Effect.Effect<ReadonlyArray<string>, unknown>
  /** The thread ids that are running a statement. */
  readonly running: Effect.Effect<ReadonlyArray<number>, unknown>
  readonly dropConnection: (threadId: number) => Effect.Effect<unknown, unknown>
  /** Lets time pass until the effect's value passes the test. */
  readonly eventually: <A>(effect: Effect.Effect<A, unknown>, test: (a: A) => boolean) => Effect.Effect<A, unknown>
}

const thousand = Array.from({ length: 1000 }, (_, index) => ({ n: index + 1 }))

export const driverContract = (run: typeof it.scopedLive, backend: Effect.Effect<Backend, unknown, Scope.Scope>) => {
  const setUp = Effect.gen(function* () {
    const server = yield* backend
    const client = yield* connected(server.driver)
    const insert = (name: string) => client.send(sql.insert, { params: [name] }).reply
    const isRunning = (expected: boolean) =>
      server.eventually(server.running, (ids) => ids.includes(client.link.id) === expected)
    /** Sends a statement that is then waiting for a lock. */
    const blocked = Effect.gen(function* () {
      const { release } = yield* server.lock
      const { answered, reply } = client.send(sql.gated)
      yield* isRunning(true)
      return { answered, release, reply }
    })
    /** An early KILL is lost, so it is repeated as the pool does. */
    const killUntil = (answered: Effect.Effect<boolean>) =>
      server.eventually(Effect.zipRight(client.link.kill("query"), answered), (done) => done)
    return { ...server, ...client, blocked, insert, isRunning, killUntil }
  })
  type Context = Effect.Effect.Success<typeof setUp>
  const test = (
    name: string,
    body: (context: Context) => Generator<YieldWrap<Effect.Effect<unknown, unknown, unknown>>, void, never>
  ) => run(name, () => Effect.flatMap(setUp, (context) => Effect.gen(() => body(context))))

  describe("connecting", () => {
    test("gives each link its own thread, with autocommit on and no transaction", function* ({ driver, link }) {
      const other = yield* connected(driver)
      yield* link.ping
      expect(link.id).toBeGreaterThan(0)
      expect(other.link.id).not.toBe(link.id)
      expect([link.autocommit, link.inTransaction]).toEqual([true, false])
    })

    test("fails with the server's errno when it is denied, and does not call onLost", function* ({ denied }) {
      const { events, link } = yield* unconnected(denied)
      expect(yield* Effect.flip(link.connect)).toMatchObject({ _tag: "Failure", errno: 1044, sqlState: "42000" })
      expect(events).toEqual([])
    })

    test("compiles MySQL's placeholders and identifiers", function* ({ driver }) {
      const compiler = driver.compiler((name) => name.toUpperCase())
      const sql = Statement.make(Effect.never, compiler, [], undefined)
      const compiled = yield* Effect.sync(() => sql`SELECT ${sql("a`b")} WHERE id IN ${sql.in([1, 2])}`.compile())
      expect(compiled).toEqual(["SELECT `A``B` WHERE id IN (?,?)", [1, 2]])
    })
  })

  describe.each([true, false])("send with prepared: %s", (prepared) => {
    const params = ["it's ?", null]

    test("answers once, and never inside the call", function* ({ events, link, send }) {
      const { reply } = send(sql.echo, { params, prepared })
      expect(events).toEqual([])
      expect(yield* reply).toMatchObject({ _tag: "Result", raw: [{ a: "it's ?", b: null }], warnings: 0 })
      yield* link.ping
      expect(events).toEqual(["done"])
    })

    test("gives rows as arrays when asked", function* ({ send }) {
      expect((yield* send(sql.echo, { params, prepared, rowsAsArray: true }).reply).raw).toEqual([params])
    })

    test("counts a write's rows, and its raw answer is no array", function* ({ send, stored }) {
      const reply = yield* send(sql.insert, { params: ["a"], prepared }).reply
      expect(reply).toMatchObject({ affectedRows: 1, insertId: 3, raw: { affectedRows: 1, insertId: 3 } })
      expect(Array.isArray(reply.raw)).toBe(false)
      expect(yield* stored).toEqual(["a"])
    })

    test("reports a server's error as answered, and the link still works", function* ({ events, link, send }) {
      const reply = yield* send(sql.unknownColumn, { prepared }).reply
      expect(reply).toMatchObject({ _tag: "Failure", fate: "answered", errno: 1054, sqlState: "42S22" })
      yield* link.ping
      expect(events).toEqual(["done"])
    })

    test("keeps maxRows rows, and past that overflows once and keeps none", function* ({ events, send }) {
      expect((yield* send(sql.thousand, { maxRows: 1000, prepared }).reply).raw).toEqual(thousand)
      expect((yield* send(sql.thousand, { maxRows: 999, prepared }).reply).raw).toEqual([])
      expect((yield* send(sql.thousand, { maxRows: 5, prepared }).reply).raw).toEqual([])
      expect(events).toEqual(["done", "overflow", "done", "overflow", "done"])
    })

    test("streams every row in order, and the reply holds none", function* ({ stream }) {
      const { reply, rows } = stream(sql.thousand, { prepared })
      expect(rows).toEqual([])
      expect((yield* reply).raw).toEqual([])
      expect(rows).toEqual(thousand)
    })
  })

  describe("transactions", () => {
    test("commit what no savepoint undid", function* ({ insert, link, run, stored }) {
      yield* run("BEGIN")
      yield* insert("kept")
      yield* run("SAVEPOINT s1")
      yield* insert("undone")
      yield* run("ROLLBACK TO SAVEPOINT s1")
      expect([link.inTransaction, yield* stored]).toEqual([true, []])
      yield* run("COMMIT")
      expect([link.inTransaction, yield* stored]).toEqual([false, ["kept"]])
    })

    test("stay open after an error, and roll back without a warning", function* ({ insert, link, run, stored }) {
      yield* run("BEGIN")
      yield* insert("a")
      expect([(yield* run(sql.unknownColumn)).errno, link.inTransaction]).toEqual([1054, true])
      expect([(yield* run("ROLLBACK TO SAVEPOINT nope")).errno, link.inTransaction]).toEqual([1305, true])
      expect([(yield* run("ROLLBACK")).warnings, link.inTransaction, yield* stored]).toEqual([0, false, []])
    })

    test("are gone once a deadlock is reported", function* ({ deadlock, link, run, stored }) {
      yield* run("BEGIN", sql.gated)
      expect(yield* run(yield* deadlock)).toMatchObject({ fate: "answered", errno: 1213, sqlState: "40001" })
      expect(link.inTransaction).toBe(false)
      yield* run("COMMIT")
      expect(yield* stored).toEqual([])
    })

    test("are committed by DDL, even when it fails", function* ({ insert, link, run, stored }) {
      yield* run("BEGIN")
      yield* insert("a")
      expect([(yield* run(sql.unknownTable)).errno, link.inTransaction, yield* stored]).toEqual([1051, false, ["a"]])
    })

    test("refuse a write when read-only", function* ({ insert, run }) {
      yield* run("START TRANSACTION READ ONLY")
      expect((yield* insert("a")).errno).toBe(1792)
    })

    test("start by themselves with autocommit off", function* ({ insert, link, run, stored }) {
      yield* run("SET autocommit = 0")
      expect([link.autocommit, link.inTransaction]).toEqual([false, false])
      yield* insert("a")
      expect([link.inTransaction, yield* stored]).toEqual([true, []])
    })
  })

  describe("session state", () => {
    test("use changes the schema, and undefined goes back", function* ({ link, otherSchema, run, schema }) {
      yield* link.use(otherSchema)
      expect((yield* run(sql.schema)).raw).toEqual([{ name: otherSchema }])
      expect(yield* Effect.flip(link.use("nope"))).toMatchObject({ fate: "answered", errno: 1044 })
      yield* link.use(undefined)
      expect((yield* run(sql.schema)).raw).toEqual([{ name: schema }])
    })

    test("reset forgets all of it, and keeps the thread", function* (context) {
      const { insert, link, otherSchema, run, schema, stored } = context
      const { id } = link
      yield* run(sql.setVariable, "SET autocommit = 0")
      yield* insert("a")
      yield* link.use(otherSchema)
      expect((yield* run(sql.variable)).raw).toEqual([{ v: "set" }])
      yield* link.reset
      expect([link.id, link.autocommit, link.inTransaction]).toEqual([id, true, false])
      expect((yield* run(sql.variable)).raw).toEqual([{ v: null }])
      expect((yield* run(sql.schema)).raw).toEqual([{ name: schema }])
      yield* insert("b")
      expect(yield* stored).toEqual(["b"])
    })
  })

  describe("kill", () => {
    test("stops a statement, and keeps its transaction", function* ({ blocked, insert, killUntil, run, stored }) {
      yield* run("BEGIN")
      yield* insert("a")
      const { answered, release, reply } = yield* blocked
      yield* killUntil(answered)
      expect(yield* reply).toMatchObject({ fate: "answered", errno: 1317, sqlState: "70100" })
      yield* release
      yield* run("COMMIT")
      expect(yield* stored).toEqual(["a"])
    })

    test("of an idle thread is acknowledged and lost", function* ({ blocked, link }) {
      expect(yield* link.kill("query")).toBe("acknowledged")
      const { release, reply } = yield* blocked
      yield* release
      expect(yield* reply).toMatchObject({ _tag: "Result", affectedRows: 1 })
    })

    test("spares the statements of other links", function* ({ blocked, driver }) {
      const { release, reply } = yield* blocked
      const other = yield* connected(driver)
      expect(yield* other.link.kill("query")).toBe("acknowledged")
      expect(yield* other.link.kill("connection")).toBe("acknowledged")
      yield* release
      expect((yield* reply)._tag).toBe("Result")
    })

    test("of the connection works after close, and then finds the thread absent", function* (context) {
      const { blocked, eventually, isRunning, link, stored } = context
      const { release } = yield* blocked
      link.close()
      expect(yield* link.kill("connection")).toBe("acknowledged")
      yield* isRunning(false)
      yield* release
      yield* eventually(link.kill("connection"), (result) => result === "absent")
      expect(yield* stored).toEqual([])
    })
  })

  describe("losing the link", () => {
    test("close fails the pending statement, which runs on and commits", function* (context) {
      const { blocked, events, eventually, isRunning, link, stored } = context
      const { release, reply } = yield* blocked
      link.close()
      link.close()
      expect(events).toEqual([])
      expect((yield* reply).fate).toBe("lost")
      yield* isRunning(true)
      yield* release
      expect(yield* eventually(stored, (names) => names.length > 0)).toEqual(["gate"])
      expect(events).toEqual(["done"])
    })

    test("close rolls back an open transaction", function* ({ driver, insert, link, run, stored }) {
      yield* run("BEGIN", sql.gated)
      yield* insert("a")
      link.close()
      // This waits for the closed link's row lock.
      yield* (yield* connected(driver)).run(sql.gated)
      expect(yield* stored).toEqual(["gate"])
    })

    test("onLost comes once, before the pending done", function* ({ blocked, dropConnection, events, link }) {
      const { reply } = yield* blocked
      yield* dropConnection(link.id)
      expect((yield* reply).fate).toBe("lost")
      expect(events).toEqual(["lost", "done"])
    })

    test("an idle link reports its loss, and sends nothing more", function* (context) {
      const { dropConnection, events, link, lost, send } = context
      yield* dropConnection(link.id)
      yield* lost
      const { reply } = send(sql.insert, { params: ["a"] })
      expect(events).toEqual(["lost"])
      expect((yield* reply).fate).toBe("unsent")
      expect((yield* Effect.flip(link.ping))._tag).toBe("Failure")
    })
  })

  describe("a paused stream", () => {
    const paused = ({ eventually, stream }: Context) =>
      Effect.gen(function* () {
        const flow = stream(sql.endless, { pauseAt: 1 })
        // It is at rest once three looks in a row find no new rows.
        const counts: Array<number> = []
        const look = Effect.sync(() => counts.unshift(flow.rows.length))
        yield* eventually(look, () => counts[0] !== 0 && counts[0] === counts[3])
        return flow
      })

    test("holds the server up, and notices a KILL once it resumes", function* (context) {
      const { answered, reply, resume, rows } = yield* paused(context)
      yield* context.isRunning(true)
      expect(rows.length).toBeLessThan(2000)
      expect(yield* context.link.kill("query")).toBe("acknowledged")
      expect(yield* answered).toBe(false)
      resume()
      expect(yield* reply).toMatchObject({ fate: "answered", errno: 1317 })
      yield* context.link.ping
    })

    test("fails when its link is closed, and the server stops", function* (context) {
      const { reply } = yield* paused(context)
      yield* context.isRunning(true)
      context.link.close()
      expect((yield* reply).fate).toBe("lost")
      yield* context.isRunning(false)
    })

    test("fails when its link is lost, and never just ends", function* (context) {
      const { reply, resume } = yield* paused(context)
      yield* context.isRunning(true)
      yield* context.dropConnection(context.link.id)
      resume()
      expect((yield* reply).fate).toBe("lost")
    })
  })
}
