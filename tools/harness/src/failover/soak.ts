// Runs a load on a cluster through one failover after another.
import { type Database, Deadline } from "@effect-fanout/core"
import { MysqlCluster } from "@effect-fanout/mysql"
import type { Reactivity } from "@effect/experimental/Reactivity"
import { Clock, Effect, Fiber, Random, type Scope } from "effect"
import { audit, type Breaches } from "./audit.js"
import { Load } from "./load.js"
import { asRoot, at, type Kind, kinds, patiently, type Topology } from "./topology.js"

export interface Options {
  readonly seed: number
  readonly failovers: number
  /** How long the load runs undisturbed between two failovers, in milliseconds. */
  readonly calm: number
}

/** Times are in milliseconds. */
export interface Failover {
  readonly kind: Kind
  /** From the fault until another server is writable. */
  readonly election: number
  /** From then until the first write is acknowledged. */
  readonly resumption: number
  /** The longest time without an acknowledged write, until the former primary is back. */
  readonly outage: number
}

export interface Result {
  readonly load: Load
  readonly failovers: ReadonlyArray<Failover>
  readonly breaches: Breaches
}

const callers = 8

const waitUntil = (test: () => boolean) => patiently(Effect.filterOrFail(Effect.void, test), 5)

const isWritable = (db: Database.Database) =>
  Effect.filterOrFail(db`SELECT 1 FROM DUAL WHERE NOT @@read_only`, (rows) => rows.length > 0)

const rowsOn = (db: Database.Database) =>
  Effect.map(
    db<{ token: number; n: number }>`SELECT token, COUNT(*) AS n FROM effects GROUP BY token`,
    (rows) => new Map(rows.map(({ n, token }) => [token, Number(n)]))
  )

export const soak = (topology: Topology, options: Options): Effect.Effect<Result, unknown, Scope.Scope | Reactivity> =>
  Effect.gen(function* () {
    const admins = yield* Effect.forEach(topology.servers, asRoot)
    const first = at(admins, 0)
    yield* first`CREATE TABLE effects (id BIGINT AUTO_INCREMENT PRIMARY KEY, token INT NOT NULL, KEY (token))`
    const servers = Object.fromEntries(topology.urls.map((url, index) => [`server${index + 1}`, { url }]))
    const clusters = yield* Effect.replicateEffect(MysqlCluster.make({ servers, ledger: true }), 2)
    const load = new Load(clusters)
    const { acknowledged } = load
    let going = true
    const caller = Effect.repeat(Effect.delay(load.operate, 5), { while: () => going })
    const running = yield* Effect.forkScoped(Effect.replicateEffect(caller, callers, { concurrency: "unbounded" }))

    let primary = 0
    const failOver = (kind: Kind) =>
      Effect.gen(function* () {
        yield* Effect.zipRight(
          waitUntil(() => acknowledged.length > 0),
          Effect.sleep(options.calm)
        )
        const former = primary
        const others = [1, 2].map((step) => (former + step) % admins.length)
        const successor = at(others, yield* Random.nextIntBetween(0, 2))
        const [from, faultAt] = [acknowledged.length - 1, yield* Clock.currentTimeMillis]
        const elected = Effect.raceAll(others.map((index) => patiently(isWritable(at(admins, index)), 10)))
        const [writableAt] = yield* Effect.all(
          [Effect.zipRight(elected, Clock.currentTimeMillis), topology.depose(kind, former, successor)],
          { concurrency: 2 }
        )
        // Where all members are writable, it is the clients who choose.
        const chosen = Effect.map(at(clusters, 0).status, (all) => all.findIndex(({ role }) => role === "primary"))
        primary = yield* patiently(
          Effect.filterOrFail(chosen, (index) => others.includes(index)),
          5
        )
        const chosenAt = yield* Clock.currentTimeMillis
        yield* waitUntil(() => at(acknowledged, acknowledged.length - 1) >= chosenAt)
        yield* topology.repair(kind, former, primary)
        const times = acknowledged.slice(from)
        return {
          kind,
          election: writableAt - faultAt,
          resumption: (times.find((time) => time >= writableAt) as number) - writableAt,
          outage: times.reduce((most, time, index) => Math.max(most, time - (times[index - 1] ?? time)), 0)
        }
      })
    const plan = Array.from({ length: options.failovers }, (_, index) =>
      at(kinds, Math.abs(options.seed - 1 + index) % kinds.length)
    )
    const failovers = yield* Effect.forEach(plan, failOver)

    yield* Effect.sleep(options.calm)
    going = false
    yield* Effect.zipRight(
      Fiber.join(running),
      waitUntil(() => load.pending === 0)
    )
    // A last row shows when each replica has all the others.
    yield* at(admins, primary)`INSERT INTO effects (token) VALUES (-1)`
    const rows = yield* Effect.forEach([0, 1, 2], (step) => {
      const read = Deadline.within(rowsOn(at(admins, (primary + step) % admins.length)), "1 minute")
      return patiently(
        Effect.filterOrFail(read, (counts) => counts.has(-1)),
        200
      )
    })
    const { claims, staleReads } = load
    return { load, failovers, breaches: audit({ claims, isGroup: topology.isGroup, rows, staleReads }) }
  }).pipe(Effect.withRandom(Random.make(options.seed)))
