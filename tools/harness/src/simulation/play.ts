// Plays one scenario from its first caller to its shutdown, on the current Clock.
import { Fanout, Replicas } from "@effect-fanout/core"
import * as Reactivity from "@effect/experimental/Reactivity"
import {
  Cause,
  Duration,
  Effect,
  Exit,
  type Fiber,
  FiberId,
  Logger,
  LogLevel,
  Option,
  Random,
  Runtime,
  Scope,
  Supervisor
} from "effect"
import { bare, makeCall, toCleanup, type World } from "./calls.js"
import { makeClock } from "./clocks.js"
import { callersOf } from "./crowd.js"
import { withoutFiberMetrics } from "../edition.js"
import { type Evidence, gather } from "./evidence.js"
import { Journal, outside } from "./journal.js"
import { program } from "./program.js"
import type { Scenario, Sql } from "./scenario.js"
import { makeServer, type Server } from "./servers.js"

/** Callers are interrupted this long after they start, and the last outage is over by `calm`. */
const patience = 600
const calm = 2000
/** Longer than any clean-up, than one try at resolving a COMMIT, and than the pool trusts a quiet connection. */
const settling = 6000

/** Sees every fiber of the library and of its callers. A timer needs a fiber, so this counts those too. */
class Census extends Supervisor.AbstractSupervisor<void> {
  readonly value = Effect.void
  readonly alive = new Set<Fiber.RuntimeFiber<unknown, unknown>>()

  constructor(private readonly journal: Journal) {
    super()
  }

  override onStart(_context: unknown, _effect: unknown, _parent: unknown, fiber: Fiber.RuntimeFiber<unknown, unknown>) {
    this.alive.add(fiber)
  }

  override onEnd(exit: Exit.Exit<unknown, unknown>, fiber: Fiber.RuntimeFiber<unknown, unknown>) {
    this.alive.delete(fiber)
    if (Exit.isFailure(exit) && Cause.isDie(exit.cause)) this.journal.expect("defect", false, Cause.pretty(exit.cause))
  }
}

const atRest = ({ databases, journal }: World) =>
  Effect.gen(function* () {
    for (const on of ["first", "second"] as const) {
      const { connecting, inUse, waiting } = yield* databases[on].stats
      const busy = connecting + inUse + waiting
      journal.expect("P10", busy === 0, `at rest, ${on} has ${inUse} in use, ${connecting} opening, ${waiting} waiting`)
    }
  })

/** A whole pool serves as many callers at once as it has connections, and optional work its share of them. */
const probe = (world: World) =>
  Effect.gen(function* () {
    const { journal, pool } = world
    const sql: Sql = {
      text: "select",
      via: "declared",
      delay: 1,
      rows: 1,
      troubles: [],
      // With a clean-up of its own, a read never shares a connection.
      cleanup: { _tag: "cancel" },
      pipeline: false
    }
    const from = journal.now
    const reads = Array.from({ length: pool.maxConnections }, (_, index) => {
      const read = bare(world, makeCall(world, "first", sql, outside))
      return index < Math.floor(pool.maxConnections / 2) ? Effect.flatten(Fanout.optional(read)) : read
    })
    const served = yield* Effect.isSuccess(Fanout.all(reads, { within: 100 }))
    journal.expect("P10", served && journal.now - from === sql.delay, "the pool is no longer whole")
  })

const open = (server: Server, { pool }: Scenario, name: string) =>
  Effect.orDie(server.fake.database({ ...pool, name, cleanup: toCleanup(pool.cleanup) }))

export const play = (scenario: Scenario): Effect.Effect<Evidence> =>
  Effect.gen(function* () {
    const { callers, crowd, faults, pool, shutdownAt } = scenario
    const clock = yield* Effect.clock
    const journal = new Journal(clock)
    const census = new Census(journal)
    const servers = [yield* makeServer(scenario, journal), yield* makeServer(scenario, journal)] as const

    let wakeUps = 0
    const woke = Effect.sync(() => void wakeUps++)
    const counting = makeClock(
      () => journal.now,
      (duration) => {
        const millis = Duration.toMillis(duration)
        journal.expect("P11", millis === Math.ceil(millis), `a sleep of ${millis} ms is not whole`)
        return Effect.zipRight(clock.sleep(duration), woke)
      }
    )
    const observed = <A, E, R>(effect: Effect.Effect<A, E, R>) =>
      effect.pipe(Effect.withClock(counting), Effect.supervised(census), Effect.withMaxOpsBeforeYield(scenario.slice))

    const scopes = [yield* Scope.make(), yield* Scope.make()] as const
    const first = yield* observed(Scope.extend(open(servers[0], scenario, "first"), scopes[0]))
    const second = yield* observed(Scope.extend(open(servers[1], scenario, "second"), scopes[1]))
    const closedAt: Array<number> = []
    const close = (scope: Scope.CloseableScope, index: number) =>
      Effect.gen(function* () {
        const from = journal.now
        yield* observed(Scope.close(scope, Exit.void))
        const took = (closedAt[index] = journal.now) - from
        journal.expect("P10", took <= pool.cleanupBudget, `a shutdown took ${took} ms`)
      })
    const shutdown = Effect.forEach(scopes, close, { concurrency: 2 })

    const daemons: Array<Fiber.RuntimeFiber<unknown, unknown>> = []
    let awaited = 0
    const runtime = yield* Effect.runtime()
    const world: World = {
      journal,
      pool,
      databases: { first, second, tenant: first.schema("tenant") },
      replicas: yield* Effect.orDie(Replicas.make({ first, second }, { hedgeBudget: 1 })),
      background: (effect) =>
        Effect.uninterruptible(Effect.map(Effect.forkDaemon(Effect.interruptible(effect)), (one) => daemons.push(one))),
      apart: (effect) => Effect.sync(() => void daemons.push(Runtime.runFork(runtime)(observed(effect)))),
      // Outside the caller's fiber, so that a verdict asked for in a transaction waits for the end of that.
      collect: (effect, keep) =>
        Effect.sync(() => {
          awaited++
          Runtime.runFork(runtime)(Effect.map(effect, (value) => (keep(value), awaited--)))
        })
    }

    for (const outage of faults.outages) yield* Effect.fork(servers[outage.server].suffer(outage))
    if (shutdownAt !== null) yield* Effect.fork(Effect.delay(shutdown, shutdownAt))
    for (const { at, step } of [...callers, ...(crowd === null ? [] : callersOf(crowd))]) {
      const patient = program(world, { _tag: "interrupt", time: patience, body: step }, outside)
      yield* observed(world.background(Effect.delay(patient, at)))
    }
    yield* Effect.sleep(calm)
    for (const daemon of daemons) daemon.unsafeInterruptAsFork(FiberId.none)
    for (const server of servers) yield* server.recover
    yield* Effect.sleep(settling)
    yield* atRest(world)
    if (shutdownAt === null && scenario.probe) yield* observed(probe(world))
    if (shutdownAt === null) yield* shutdown
    yield* Effect.sleep(1)

    journal.expect("P10", census.alive.size === 0, `${census.alive.size} fibers outlived the shutdown`)
    journal.expect("P6", awaited === 0, `${awaited} verdicts never settled`)
    return yield* gather({ scenario, journal, wakeUps, closedAt }, servers)
  }).pipe(
    Effect.scoped,
    Effect.provideServiceEffect(Reactivity.Reactivity, Reactivity.make),
    Effect.withRandom(Random.make(scenario.seed)),
    // Nobody reads the metrics of fibers or the logs, and they cost time.
    withoutFiberMetrics,
    Effect.withUnhandledErrorLogLevel(Option.none()),
    Logger.withMinimumLogLevel(LogLevel.None)
  )
