import type { Driver } from "@effect-fanout/core"
import { Deferred, Effect, Exit, FiberSet, Schedule, type Scope } from "effect"
import { KillConnection, type Outcome, type Target, type Victim } from "./killConnection.js"
import { cannotCancel, lost } from "../wire/failure.js"
import { readServer, type Server, serverColumns } from "./server.js"
import type { Settings } from "../config/settings.js"
import { Wire } from "../wire/wire.js"

/** The control connections of one driver: one for each server that its address leads to, outside the pool. */
export interface KillConnections {
  /** Opens the first. A link waits for it, so that the pool cannot take the server's last free connection. */
  readonly ready: Effect.Effect<void, Driver.Failure>
  /** Keeps one open to this server, until the returned function is called. */
  readonly watch: (server: Server) => () => void
  readonly kill: (victim: Victim, target: Target) => Effect.Effect<Driver.KillResult>
}

const maxControls = 16
/** A balancer chooses the server, so reaching a given one can take several connections. */
const maxDials = 16
const maxFailedDials = 3
const reopenDelay = "100 millis"
const reopenSchedule = Schedule.union(Schedule.exponential(reopenDelay), Schedule.spaced("30 seconds"))

const shutDown = () => lost("CONNECTION_CLOSED", "The database has been closed.")

export const makeKillConnections = (settings: Settings): Effect.Effect<KillConnections, never, Scope.Scope> =>
  Effect.gen(function* () {
    const open = new Map<string, KillConnection>()
    const watchers = new Set<{ readonly server: string }>()
    const kept = new Set<string>()
    let dialing: Deferred.Deferred<void, Driver.Failure> | undefined
    let closed = false

    const run = yield* FiberSet.makeRuntime()
    const fork = (work: Effect.Effect<unknown>) => void run(Effect.interruptible(work))
    yield* Effect.addFinalizer(() =>
      Effect.sync(() => {
        closed = true
        for (const control of open.values()) control.wire.close()
        open.clear()
      })
    )

    const isWatched = (server: string) => Array.from(watchers).some((watcher) => watcher.server === server)
    const live = (server: string) => {
      const control = open.get(server)
      return control?.wire.failure === undefined ? control : undefined
    }

    const adopt = (wire: Wire, server: Server) => {
      if (closed || wire.failure !== undefined || live(server.id)) return wire.close()
      open.delete(server.id)
      if (open.size >= maxControls) {
        const servers = Array.from(open.keys())
        const spare = servers.find((id) => !isWatched(id)) ?? (servers[0] as string)
        open.get(spare)?.wire.close()
        open.delete(spare)
      }
      const control = new KillConnection(wire, server, settings.controlTimeout, fork)
      open.set(server.id, control)
      wire.onLost = () => {
        if (open.get(server.id) === control) open.delete(server.id)
        // The wait lets links that died with it be noticed, and paces a server that drops every connection.
        fork(Effect.delay(keep(server.id), reopenDelay))
      }
    }

    const options = { keepAliveInitialDelay: 60_000, ...settings.connection, multipleStatements: true }
    const connect = Effect.suspend(() => {
      let opened: Wire | undefined
      return Effect.gen(function* () {
        const wire = yield* Wire.open(options, (wire) => (opened = wire))
        const { failure, parts } = yield* wire.script([`SELECT ${serverColumns} LIMIT 1`])
        if (failure) return yield* Effect.fail(failure.fate === "answered" ? cannotCancel(failure) : failure)
        adopt(wire, readServer((parts as [[Array<unknown>]])[0][0]))
      }).pipe(Effect.onError(() => Effect.sync(() => opened?.close())))
    }).pipe(
      Effect.timeoutFail({
        duration: settings.connectTimeout,
        onTimeout: () => lost("ETIMEDOUT", "The server did not complete the login in time.")
      })
    )

    /** Opens one connection for all who ask at once. It goes on if they stop waiting. */
    const dial = Effect.flatMap(Effect.fiberId, (fiberId) => {
      if (closed) return Effect.fail(shutDown())
      if (dialing !== undefined) return Deferred.await(dialing)
      const result = (dialing = Deferred.unsafeMake<void, Driver.Failure>(fiberId))
      run(Effect.interruptible(connect)).addObserver((exit) => {
        dialing = undefined
        Deferred.unsafeDone(result, Exit.isInterrupted(exit) ? Exit.fail(shutDown()) : exit)
      })
      return Deferred.await(result)
    })

    const reach = (server: string): Effect.Effect<KillConnection | undefined> =>
      Effect.gen(function* () {
        let failures = 0
        for (let dials = 0; !live(server) && dials < maxDials && failures < maxFailedDials; dials++) {
          if (yield* Effect.isFailure(dial)) failures++
        }
        return live(server)
      })

    /** Opens the connection before it is needed, since by then the server may have no room for it. */
    const keep = (server: string): Effect.Effect<void> =>
      Effect.suspend(() => {
        if (kept.has(server)) return Effect.void
        kept.add(server)
        const settled = () => !isWatched(server) || live(server) !== undefined
        return Effect.unless(reach(server), settled).pipe(
          Effect.repeat({ schedule: reopenSchedule, until: settled }),
          Effect.ensuring(Effect.sync(() => kept.delete(server))),
          Effect.asVoid
        )
      })

    const attempt = (victim: Victim, target: Target): Effect.Effect<Outcome> =>
      Effect.flatMap(reach(victim.server.id), (control) => control?.kill(victim, target) ?? Effect.succeed("refused"))

    return {
      ready: Effect.suspend(() => (open.size > 0 ? Effect.void : dial)),
      watch: ({ id }) => {
        const watcher = { server: id }
        watchers.add(watcher)
        if (!live(id)) fork(keep(id))
        return () => void watchers.delete(watcher)
      },
      kill: (victim, target) =>
        Effect.gen(function* () {
          const first = yield* attempt(victim, target)
          // What cut the link has often cut the control connection too, and a second KILL CONNECTION can do no harm.
          if (first !== "unsent" && !(first === "doubt" && target === "connection")) return first
          const second = yield* attempt(victim, target)
          if (second !== "unsent" && second !== "refused") return second
          return first === "doubt" ? first : "refused"
        })
    }
  })
