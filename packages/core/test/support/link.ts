// Drives a bare Link, with no pool above it.
import { type Driver, factsOf } from "@effect-fanout/core/internal"
import { Deferred, Effect, Exit } from "effect"

type Reply = Partial<Omit<Driver.Result, "_tag"> & Omit<Driver.Failure, "_tag">> & Pick<Driver.Reply, "_tag">

/** The driver behind a FakeServer, which its public type leaves out. */
export const driverOf = (server: object) => (server as { driver: Driver.Driver }).driver

/** A scoped link that is not connected. `events` lists its callbacks in the order they ran. */
export const unconnected = (driver: Driver.Driver) =>
  Effect.gen(function* () {
    const events: Array<string> = []
    const lost = yield* Deferred.make<void>()
    const link = driver.open(() => {
      events.push("lost")
      Deferred.unsafeDone(lost, Exit.void)
    })
    yield* Effect.addFinalizer(() => Effect.sync(() => link.close()))
    const id = yield* Effect.fiberId

    const call = <A>(sql: string, options: Partial<Driver.Request>, use: (request, done) => A) => {
      const reply = Deferred.unsafeMake<Reply>(id)
      const request = {
        sql,
        facts: factsOf(sql),
        params: [],
        prepared: true,
        rowsAsArray: false,
        maxRows: Infinity,
        ...options
      }
      const extra = use(request, (value: Reply) => {
        events.push("done")
        Deferred.unsafeDone(reply, Exit.succeed(value))
      })
      return { ...extra, reply: Deferred.await(reply), answered: Deferred.isDone(reply) }
    }
    /** Sends at once, and gives `{ reply, answered }`. */
    const send = (sql: string, options: Partial<Driver.Request> = {}) =>
      call(sql, options, (request, done) => link.send(request, done, () => events.push("overflow")))
    /** Like `send`, and also gives `rows` and `resume`. It pauses once it has `pauseAt` rows. */
    const stream = (sql: string, { pauseAt, ...options }: Partial<Driver.Request> & { pauseAt?: number } = {}) =>
      call(sql, options, (request, done) => {
        const rows: Array<unknown> = []
        const flow = link.stream(request, done, (row) => rows.push(row) === pauseAt && flow.pause())
        return { rows, resume: () => flow.resume() }
      })
    /** Sends each statement in turn as text, and gives the last reply. */
    const run = (...statements: Array<string>): Effect.Effect<Reply> =>
      Effect.forEach(statements, (sql) => send(sql, { prepared: false }).reply).pipe(Effect.map((all) => all.at(-1)!))
    return { link, events, lost: Deferred.await(lost), send, stream, run }
  })

/** The same, connected. */
export const connected = (driver: Driver.Driver) => Effect.tap(unconnected(driver), ({ link }) => link.connect)
