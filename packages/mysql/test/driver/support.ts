// The driver without a pool, so that a test decides what each link does and when.
import { type Driver, factsOf } from "@effect-fanout/core/internal"
import { Deferred, Effect, Exit, FiberId } from "effect"
import { connect } from "node:net"
import { makeDriver } from "../../src/internal/driver.js"
import { makeSettings } from "../../src/internal/config/settings.js"
import { server, type Untyped } from "../support/index.js"

/** The clean-up budget sets the control connection's time limit, which a busy machine must not reach. */
export const driverOf = (config) => Effect.flatMap(makeSettings({ cleanupBudget: "30 seconds", ...config }), makeDriver)

export const request = (sql, params: Array<unknown> = [], options = {}) => ({
  sql,
  params,
  prepared: true,
  rowsAsArray: false,
  facts: factsOf(sql),
  maxRows: Infinity,
  ...options
})

/** A scoped, connected link, with its callbacks turned into effects. `events` has the order in which they ran. */
export const open = (driver: Driver.Driver) =>
  Effect.gen(function* () {
    const events: Array<string> = []
    const lost = yield* Deferred.make<void>()
    const link = driver.open(() => {
      events.push("lost")
      Deferred.unsafeDone(lost, Exit.void)
    })
    yield* Effect.addFinalizer(() => Effect.sync(() => link.close()))
    yield* link.connect

    /** Makes a call now, and gives an effect that waits for its reply. */
    const begin = (call) => {
      const reply = Deferred.unsafeMake<Untyped>(FiberId.none)
      call((value) => {
        events.push("done")
        Deferred.unsafeDone(reply, Exit.succeed(value))
      })
      return Deferred.await(reply)
    }
    const start = (...args: Parameters<typeof request>) =>
      begin((done) => link.send(request(...args), done, () => events.push("overflow")))
    const send = (...args: Parameters<typeof request>) => Effect.suspend(() => start(...args))
    const rows = (...args: Parameters<typeof request>) =>
      Effect.flatMap(send(...args), (reply) =>
        reply._tag === "Result" ? Effect.succeed(reply.raw) : Effect.fail(reply)
      )
    const text = (sql, params: Array<unknown> = []) => rows(sql, params, { prepared: false })
    const value = (sql, params: Array<unknown> = []) =>
      Effect.map(rows(sql, params, { rowsAsArray: true }), (found) => found[0][0])
    return { link, events, lost: Deferred.await(lost), begin, start, send, rows, text, value }
  })

export const linkTo = (config) => Effect.flatMap(driverOf(config), open)

/** A `poolConfig` whose sockets change each packet on its way to a server, by default the shared one. */
export const rewriting = (change, { host, port } = { host: server.host, port: server.port }) => ({
  stream: () => {
    const socket = connect(port, host)
    const write = socket.write.bind(socket)
    socket.write = (data: Untyped, done?: Untyped) => {
      const packet = Buffer.from(change(data.toString("latin1")), "latin1")
      packet.writeUIntLE(packet.length - 4, 0, 3)
      return write(packet, done)
    }
    return socket
  }
})
