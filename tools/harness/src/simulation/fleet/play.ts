// Plays one scenario of clusters and shards, on the current Clock.
import { Shards } from "@effect-fanout/core"
import type { FakeServer } from "@effect-fanout/core/testing"
import { Effect, Exit, Logger, LogLevel, Random } from "effect"
import { withoutFiberMetrics } from "../../edition.js"
import { errorOf, Journal } from "../journal.js"
import { type Call, perform, type Process, type World } from "./calls.js"
import { type Caller, type Member, memberNames, type Scenario, type Shard } from "./scenario.js"
import { makeServers, type Servers, type Term } from "./servers.js"

/** A statement of a call, with where it went and where it was meant to go. */
export interface Sent extends FakeServer.Statement {
  readonly server: Member | "plain"
  readonly call: number
  readonly meantFor: Shard
  readonly isWrite: boolean
}

export interface Evidence {
  readonly scenario: Scenario
  readonly journal: Journal
  readonly calls: ReadonlyArray<Call>
  readonly terms: ReadonlyArray<Term>
  readonly sent: ReadonlyArray<Sent>
  /** Those of the cluster's members, and then that of the plain server. */
  readonly logs: ReadonlyArray<ReadonlyArray<FakeServer.Event>>
}

/** Longer than any clean-up, and than a client stays away from a server that has failed. */
const settling = 6000

const makeProcess = ({ cluster: fake, plain }: Servers, { ledger }: Scenario) =>
  Effect.gen(function* () {
    const cluster = yield* fake.cluster({ ledger, maxConnections: 4 })
    const db = yield* plain.database({ ledger, maxConnections: 4 })
    const shards = yield* Shards.make({ east: cluster, north: db.schema("north"), south: db.schema("south") })
    return { cluster, shards } satisfies Process
  }).pipe(Effect.orDie)

/** Once all is well again, each process can write to the cluster and read from every shard. */
const probes = ([0, 1] as const).flatMap((client): Array<Caller> => {
  const common = { at: 0, client, within: 1500 }
  const readBack = { client, via: "read", pause: 0 } as const
  const whole = { partial: false, onReplicas: false, direction: "asc", offset: 0, limit: 100 } as const
  return [
    { ...common, step: { _tag: "write", shard: "east", via: "declared", trouble: {}, readBack } },
    { ...common, step: { _tag: "query", via: "merge", ...whole, troubled: "east", trouble: {} } }
  ]
})

const sentIn = (log: ReadonlyArray<FakeServer.Event>, server: Sent["server"]): ReadonlyArray<Sent> =>
  log.flatMap((event) => {
    if (event._tag !== "Statement" || !/ (writes|t) /.test(event.sql) || event.ledger === true) return []
    const [call, meantFor] = event.params as readonly [number, Shard]
    return [{ ...event, server, call, meantFor, isWrite: event.sql.includes("INSERT") }]
  })

export const play = (scenario: Scenario): Effect.Effect<Evidence> =>
  Effect.gen(function* () {
    const journal = new Journal(yield* Effect.clock)
    const servers = yield* makeServers(scenario, journal)
    const calls: Array<Call> = []
    yield* Effect.scoped(
      Effect.gen(function* () {
        const processes = [yield* makeProcess(servers, scenario), yield* makeProcess(servers, scenario)] as const
        const world: World = { journal, servers, processes, calls }
        const callers = scenario.callers.map((caller) => Effect.asVoid(Effect.delay(perform(world, caller), caller.at)))
        yield* Effect.all([servers.suffer, ...callers], { concurrency: "unbounded" })
        for (const name of memberNames) yield* servers.cluster.lag(name, 0)
        yield* Effect.sleep(settling)
        for (const probe of probes) {
          const { exit = Exit.void, seen = Exit.void } = yield* perform(world, probe)
          const failed = [exit, seen].find((one: Exit.Exit<unknown, unknown>) => Exit.isFailure(one))
          journal.expect(
            "recovery",
            failed === undefined,
            `with every server well, a ${probe.step._tag} gave ${errorOf(failed)}`
          )
        }
      })
    )
    const names = [...memberNames, "plain"] as const
    const logs = yield* Effect.forEach(
      names,
      (name) => (name === "plain" ? servers.plain : servers.cluster.servers[name]).log
    )
    const sent = names.flatMap((name, at) => sentIn(logs[at] ?? [], name))
    return { scenario, journal, calls, terms: servers.terms, sent, logs }
  }).pipe(
    Effect.scoped,
    Effect.withRandom(Random.make(scenario.seed)),
    withoutFiberMetrics,
    Logger.withMinimumLogLevel(LogLevel.None)
  )
