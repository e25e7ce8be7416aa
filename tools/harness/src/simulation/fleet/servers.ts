// The servers of a fleet, and the administrator who fails them over.
import { FakeCluster, FakeServer } from "@effect-fanout/core/testing"
import { Effect, type Scope } from "effect"
import type { Journal } from "../journal.js"
import { type Failover, type Member, memberNames, type Scenario, type Shard } from "./scenario.js"

export interface Row {
  readonly shard: string
  readonly id: number
  readonly v: number
}

/** From `at` on, these members are writable. */
export interface Term {
  readonly at: number
  readonly writable: ReadonlyArray<Member>
}

export interface Servers {
  readonly cluster: FakeCluster.FakeCluster<Member>
  readonly plain: FakeServer.FakeServer
  readonly terms: ReadonlyArray<Term>
  /** By `troubleKey`. Each befalls one statement. */
  readonly troubles: Map<string, FakeServer.Behavior>
  /** Plays the scenario's faults, and leaves every server up. */
  readonly suffer: Effect.Effect<void>
}

export const rowsOf = ({ values }: Scenario, shard: Shard): Array<Row> =>
  values[shard].map((v, id) => ({ shard, id, v }))

/** The first two values of every statement are the id of its call and the shard that it is meant for. */
export const troubleKey = (id: unknown, shard: unknown): string => `${id} ${shard}`

export const makeServers = (scenario: Scenario, journal: Journal): Effect.Effect<Servers, never, Scope.Scope> =>
  Effect.gen(function* () {
    const { failovers, gtids, lags, outage, replication } = scenario
    const cluster = yield* FakeCluster.make({ servers: memberNames, replication, gtids })
    const plain = yield* FakeServer.make()
    const troubles = new Map<string, FakeServer.Behavior>()
    const commits = [...scenario.commits]

    const troubled = ({ params: [id, shard] }: FakeServer.Statement, answer: FakeServer.Answer) => {
      const trouble = troubles.get(troubleKey(id, shard))
      troubles.delete(troubleKey(id, shard))
      return { delay: 1, ...answer, ...trouble }
    }
    for (const server of [cluster, plain]) {
      yield* server.on("INSERT INTO writes", (statement: FakeServer.Statement) =>
        troubled(statement, { affectedRows: 1 })
      )
      yield* server.on(/^COMMIT/, () => commits.shift() ?? {})
    }
    yield* plain.on("FROM t ", (one) => troubled(one, { rows: rowsOf(scenario, one.schema as Shard) }))
    yield* cluster.on("FROM t ", (one) => troubled(one, { rows: rowsOf(scenario, "east") }))
    yield* cluster.on("FROM writes", (_, { writes }) => ({ rows: writes.map(({ params: [id] }) => ({ id })) }))
    for (const name of memberNames) yield* cluster.lag(name, lags[name])

    // Without GTIDs nothing tells a client of a loss. The fakes share one ledger, whose row would outlive a lost write.
    const mayLose = gtids && !scenario.ledger
    const isMulti = replication === "multiPrimary"
    const terms: Array<Term> = [{ at: 0, writable: isMulti ? memberNames : ["a"] }]
    const promote = (...writable: ReadonlyArray<Member>) =>
      Effect.suspend(() => {
        terms.push({ at: journal.now, writable })
        return cluster.promote(...writable)
      })
    let primary: Member = "a"
    const failOver = ({ after, gap, kind, step }: Failover) =>
      Effect.gen(function* () {
        yield* Effect.sleep(after)
        const old = primary
        primary = memberNames[(memberNames.indexOf(old) + step) % memberNames.length] as Member
        // A group loses no commit, and lets no second primary make one.
        const isAsynchronous = replication === "asynchronous"
        if (kind === "silence") yield* cluster.servers[old].silence
        else if (kind === "crash" || kind === "loss") yield* cluster.servers[old].down
        else yield* kind === "split" && isAsynchronous ? promote(old, primary) : promote()
        if (kind === "loss" && isAsynchronous && mayLose) yield* cluster.loseBacklog(primary)
        yield* Effect.sleep(gap)
        yield* isMulti ? promote(...memberNames.filter((name) => name !== old)) : promote(primary)
        yield* Effect.delay(cluster.servers[old].heal, 600)
      })
    const lapse =
      outage === null
        ? Effect.void
        : Effect.zipRight(Effect.delay(plain[outage.kind], outage.at), Effect.delay(plain.heal, outage.lasts))
    const suffer = Effect.all([Effect.forEach(failovers, failOver), lapse], { concurrency: 2, discard: true })
    return { cluster, plain, terms, troubles, suffer }
  })
