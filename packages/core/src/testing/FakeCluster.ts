/** Several `FakeServer`s that replicate from each other, to test failovers and lagging replicas under TestClock. */
import * as Reactivity from "@effect/experimental/Reactivity"
import { SqlClient } from "@effect/sql/SqlClient"
import { Context, type Duration, Effect, Layer, Record, type Scope } from "effect"
import * as Cluster from "../Cluster.js"
import { make as makeCluster } from "../internal/cluster/cluster.js"
import { Database } from "../Database.js"
import type { Rejected } from "../Errors.js"
import { randomHex } from "../internal/ledger/transactionId.js"
import { withKnownOptions } from "../internal/runtime/optionNames.js"
import { Replicas } from "../Replicas.js"
import * as FakeServer from "./FakeServer.js"
import { LedgerTables } from "./internal/ledger.js"
import { type Group, Member } from "./internal/member.js"
import { clusterNames, requireKnown } from "./internal/optionNames.js"
import { reactivity } from "./internal/reactivity.js"
import { serverOf } from "./internal/server.js"
import { millis } from "./internal/timeline.js"

/** The server that a statement has reached. */
export interface Reached {
  readonly name: string
  /** The writes that it has committed or replicated so far, oldest first. */
  readonly writes: ReadonlyArray<FakeServer.Statement>
}

/** A behaviour, or a function that chooses one from the statement and from what its server holds. */
export type Script = FakeServer.Behavior | ((statement: FakeServer.Statement, server: Reached) => FakeServer.Behavior)

/** How a cluster starts. */
export interface Options<Name extends string = string> extends Omit<FakeServer.Options, "script"> {
  /** The first is writable at the start. Default `["a", "b", "c"]`. */
  readonly servers?: ReadonlyArray<Name> | undefined
  /** Rules to start with, each as the arguments of `on`. */
  readonly script?: Iterable<readonly [FakeServer.Pattern, Script]> | undefined
  /**
   * In a `"group"` a new primary can settle the lost COMMIT of the old one. In a `"multiPrimary"` group every server is
   * also writable at the start. Default `"asynchronous"`.
   */
  readonly replication?: "asynchronous" | "group" | "multiPrimary" | undefined
  /** Default `true`. */
  readonly gtids?: boolean | undefined
}

/** The servers of a cluster, and its administrator. */
export interface FakeCluster<Name extends string = string> {
  /** Makes a client of these servers. Call it twice to play two processes. */
  readonly cluster: (options?: Cluster.Options) => Effect.Effect<Cluster.Cluster, Rejected, Scope.Scope>
  /** Each server, to script, to break and to look into. */
  readonly servers: Readonly<Record<Name, FakeServer.FakeServer>>
  /** Scripts the statements that match, on every server. */
  readonly on: (pattern: FakeServer.Pattern, script: Script) => Effect.Effect<void>
  /** Makes these servers writable, once they have caught up, and all others read-only. With none, no server is. */
  readonly promote: (...names: ReadonlyArray<Name>) => Effect.Effect<void>
  /** Sets how long after its commit a write reaches this server. It starts at 0, and `Infinity` stops replication. */
  readonly lag: (name: Name, lag: Duration.DurationInput) => Effect.Effect<void>
  /** Loses for good the writes that have not reached this server yet. */
  readonly loseBacklog: (name: Name) => Effect.Effect<void>
}

/** The tag of the servers that `layer` provides. */
export const FakeCluster: Context.Tag<FakeCluster, FakeCluster> = Context.GenericTag("@effect-fanout/core/FakeCluster")

/** Starts the servers on the current Clock. They go down when the scope closes. */
export const make = <const Name extends string = "a" | "b" | "c">(
  options: Options<Name> = {}
): Effect.Effect<FakeCluster<Name>, never, Scope.Scope> =>
  Effect.gen(function* () {
    yield* requireKnown("FakeCluster", options, clusterNames)
    const { gtids = true, replication = "asynchronous", script = [], servers: given, ...traits } = options
    const multiPrimary = replication === "multiPrimary"
    const membership = replication === "asynchronous" ? undefined : { name: "fake", multiPrimary }
    const group: Group = { members: [], gtids, membership }
    const ledger = new LedgerTables(membership?.name)
    const names: ReadonlyArray<string> = given ?? ["a", "b", "c"]
    const servers = yield* Effect.all(Object.fromEntries(names.map((name) => [name, FakeServer.make(traits)])))
    const members = Record.map(servers, (fake, name) => {
      const server = serverOf(fake)
      server.name = randomHex()
      server.ledger = ledger
      server.replica = name !== names[0] && !multiPrimary
      return new Member(server, group)
    })
    const memberNamed = (name: string): Member => {
      if (!Object.hasOwn(members, name)) throw new Error(`The FakeCluster has no server ${JSON.stringify(name)}.`)
      return members[name] as Member
    }

    const on: FakeCluster["on"] = (pattern, chosen) =>
      Effect.sync(() => {
        for (const [name, { server, writes }] of Object.entries(members)) {
          const choose = (statement: FakeServer.Statement) =>
            typeof chosen === "function" ? chosen(statement, { name, writes: [...writes] }) : chosen
          server.rules.add(pattern, choose, false)
        }
      })
    for (const [pattern, chosen] of script) yield* on(pattern, chosen)

    const drivers = Record.map(servers, ({ driver }) => ({ driver }))
    return {
      cluster: (options) =>
        Effect.provideServiceEffect(makeCluster(drivers, options ?? {}), Reactivity.Reactivity, reactivity),
      servers: servers as FakeCluster<Name>["servers"],
      on,
      promote: (...names) =>
        Effect.sync(() => {
          const promoted = names.map(memberNamed)
          for (const member of promoted) member.catchUp()
          for (const member of group.members) member.server.replica = !promoted.includes(member)
        }),
      lag: (name, lag) => Effect.sync(() => memberNamed(name).setLag(millis(lag))),
      loseBacklog: (name) => Effect.sync(() => memberNamed(name).dropBacklog())
    }
  })

/** Provides the servers, and a `Cluster` on them with its primary and replicas. It stands in for `MysqlCluster.layer`. */
export const layer = (
  options: Options & { readonly cluster?: Cluster.Options | undefined } = {}
): Layer.Layer<FakeCluster | Cluster.Cluster | Replicas | Database | SqlClient, Rejected> =>
  Layer.scopedContext(
    Effect.gen(function* () {
      const { cluster: client, ...own } = options
      const fake = yield* withKnownOptions("FakeCluster", options, { ...clusterNames, cluster: true }, make(own))
      const cluster = yield* fake.cluster(client)
      return Context.make(FakeCluster, fake).pipe(
        Context.add(Cluster.Cluster, cluster),
        Context.add(Replicas, cluster.replicas),
        Context.add(Database, cluster.primary),
        Context.add(SqlClient, cluster.primary)
      )
    })
  ).pipe(Layer.provide(Reactivity.layer))
