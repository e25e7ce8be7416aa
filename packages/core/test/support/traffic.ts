// Callers that arrive at random and do not wait for each other, on FakeServer and in virtual time.
import { type Database, Deadline, Fanout } from "@effect-fanout/core"
import { FakeServer } from "@effect-fanout/core/testing"
import { Array, Clock, Effect, Exit, Fiber } from "effect"
import { inVirtualTime } from "./virtualTime.js"

type Call = Effect.Effect<unknown, unknown>
type Statement = ReturnType<Database.Database["unsafe"]>

const together = { concurrency: "unbounded" } as const

/** The ways to run one request's statements under a limit. */
const styles = {
  fanout: (db, all, within) => Fanout.forEach(all, (one) => db.query(one), { within }),
  writes: (db, all, within) => Fanout.forEach(all, (one) => db.write(one), { within }),
  plain: (_, all, within) => Deadline.within(Effect.all(all, together), within),
  sequence: (_, all, within) => Deadline.within(Effect.all(all), within),
  transaction: (db, all, within) => Deadline.within(db.transaction(Effect.all(all)), within),
  "timeout, fanout": (db, all, within) =>
    Effect.timeout(
      Fanout.forEach(all, (one) => db.query(one)),
      within
    ),
  "timeout, plain": (_, all, within) => Effect.timeout(Effect.all(all, together), within),
  "timeout, sequence": (_, all, within) => Effect.timeout(Effect.all(all), within),
  "timeout, transaction": (db, all, within) => Effect.timeout(db.transaction(Effect.all(all)), within),
  patient: (_, all) => Effect.all(all, together)
} satisfies Record<string, (db: Database.Database, all: Array<Statement>, within: number) => Call>

export interface Flow {
  readonly style?: keyof typeof styles
  /** What it asks for, as a multiple of what can be done. */
  readonly load: number
  /** Statements in each request. */
  readonly width?: number
  /** Each statement takes one of these times. */
  readonly millis?: ReadonlyArray<number>
  readonly within?: number
  readonly from?: number
  readonly until?: number
  /** Changes the client or the call, as for a tenant. */
  readonly on?: (db: Database.Database) => Database.Database
  readonly wrap?: (call: Call) => Call
}

export interface Served {
  /** The time that answered requests kept connections or cores busy, in % of all that there was. */
  readonly goodput: number
  /** In % of its requests. */
  readonly answered: number
  readonly median: number
  readonly slowest: number
  readonly errors: ReadonlyArray<unknown>
}

const seeded = (state: number) => (): number => (state = (state * 48_271) % 2_147_483_647) / 2_147_483_647

const offer = (db: Database.Database, flow: Flow, capacity: number, length: number, seed: number) =>
  Effect.gen(function* () {
    const { from = 0, load, millis = [20], style = "fanout", until = length, width = 4, within = 200 } = flow
    const random = seeded(20_240_229 + 7919 * seed)
    const gap = (width * millis.reduce((sum, one) => sum + one)) / millis.length / (load * capacity)
    const client = flow.on?.(db) ?? db
    const verb = /writes|transaction/.test(style) ? "UPDATE" : "SELECT"
    const latencies: Array<number> = []
    const errors: Array<unknown> = []
    const callers: Array<Fiber.Fiber<unknown>> = []
    let work = 0
    for (let at = from; (at -= gap * Math.log(random())) < until;) {
      yield* Effect.sleep(Math.max(0, at - (yield* Clock.currentTimeMillis)))
      const times = Array.makeBy(width, () => millis[Math.floor(random() * millis.length)]!)
      const statements = times.map((time) => client.unsafe(`${verb} ?`, [time]))
      const call = styles[style](client, statements, within)
      const startedAt = at
      const noted = Effect.zipWith(Effect.exit(flow.wrap?.(call) ?? call), Clock.currentTimeMillis, (exit, now) => {
        if (Exit.isFailure(exit)) return Exit.mapError(exit, (error) => errors.push(error))
        latencies.push(now - startedAt)
        if (now <= until) work += times.reduce((sum, one) => sum + one)
      })
      callers.push(yield* Effect.fork(noted))
    }
    for (const caller of callers) yield* Fiber.await(caller)
    latencies.sort((a, b) => a - b)
    return {
      goodput: (100 * work) / (capacity * (until - from)),
      answered: (100 * latencies.length) / callers.length,
      median: latencies[latencies.length >> 1] ?? NaN,
      slowest: latencies.at(-1) ?? NaN,
      errors
    } satisfies Served
  })

const sharing = (cores: number): ((millis: number) => FakeServer.Behavior) => {
  let running = 0
  const compute = (left: number): Effect.Effect<void> =>
    Effect.suspend(() => {
      const speed = Math.min(1, cores / running)
      return left <= 4 * speed
        ? Effect.sleep(left / speed)
        : Effect.zipRight(Effect.sleep(4), compute(left - 4 * speed))
    })
  return (millis) => ({
    until: Effect.acquireUseRelease(
      Effect.sync(() => running++),
      () => compute(millis),
      () => Effect.sync(() => running--)
    )
  })
}

export interface Traffic<A> {
  readonly options?: Database.Options
  /** For how many milliseconds callers arrive. */
  readonly length?: number
  /** The statements share this many cores, so each is slower beside others. By default they only wait. */
  readonly cores?: number
  /** Runs meanwhile. */
  readonly beside?: (db: Database.Database) => Effect.Effect<A, unknown>
}

export const traffic = <const Flows extends ReadonlyArray<Flow>, A = undefined>(
  flows: Flows,
  setting: Traffic<A> = {}
) =>
  Effect.gen(function* () {
    const { beside, cores, length = 5000, options } = setting
    const takes = cores === undefined ? (delay: number) => ({ delay }) : sharing(cores)
    const server = yield* FakeServer.make({ script: [[/\?/, ({ params }) => takes(Number(params[0]))]] })
    yield* server.faults({ kill: { delay: 1, ackDelay: 1 } })
    const db = yield* server.database(options)
    const other = yield* Effect.fork(beside?.(db) ?? Effect.succeed(undefined as A))
    const offered = flows.map((flow, index) => offer(db, flow, cores ?? options?.maxConnections ?? 10, length, index))
    const served = (yield* Effect.all(offered, together)) as { -readonly [K in keyof Flows]: Served }
    const result = yield* Fiber.join(other)
    const sent = (yield* server.statements).filter(({ params }) => params.length > 0)
    return { served, result, sent, killed: (100 * (yield* server.killed).length) / sent.length }
  }).pipe(Effect.scoped, (all) => inVirtualTime(all))
