// A scenario for clusters and shards. The shard "east" is a cluster, and "north" and "south" are schemas of one server.
import type { FakeServer } from "@effect-fanout/core/testing"
import { FastCheck as fc } from "effect"

export const shardNames = ["east", "north", "south"] as const
export const memberNames = ["a", "b", "c"] as const
export type Shard = (typeof shardNames)[number]
export type Member = (typeof memberNames)[number]

/** Two processes share the servers. */
export type Client = 0 | 1

export interface Write {
  readonly _tag: "write"
  readonly shard: Shard
  readonly via: "plain" | "declared" | "transaction"
  /** What befalls its first attempt. It is tried again while its error says that it may be. */
  readonly trouble: FakeServer.Behavior
  /** A write to the cluster is then looked for, after its position. */
  readonly readBack: { readonly client: Client; readonly via: "read" | "run" | "merge"; readonly pause: number }
}

/** A transaction that also writes to another shard. */
export interface Straddle {
  readonly _tag: "straddle"
  readonly shard: Shard
  readonly other: Shard
  readonly outside: boolean
  readonly rollsBack: boolean
}

export interface Query {
  readonly _tag: "query"
  readonly via: "merge" | "page" | "stream" | "aggregate" | "byKeys"
  readonly partial: boolean
  readonly onReplicas: boolean
  readonly direction: "asc" | "desc"
  readonly offset: number
  readonly limit: number
  /** What befalls the first statement that reaches one shard. */
  readonly troubled: Shard
  readonly trouble: FakeServer.Behavior
}

export interface Caller {
  readonly at: number
  readonly client: Client
  readonly within: number
  readonly step: Write | Straddle | Query
}

/** Happens `after` the one before it has ended. */
export interface Failover {
  readonly after: number
  /** After a `"loss"`, the new primary lacks what it had not replicated. A `"split"` leaves two servers writable. */
  readonly kind: "switchover" | "crash" | "silence" | "loss" | "split"
  /** How long it takes until one server is writable again. */
  readonly gap: number
  /** How many places further in the list the new primary is. */
  readonly step: 1 | 2
}

export interface Scenario {
  readonly seed: number
  readonly replication: "asynchronous" | "group" | "multiPrimary"
  readonly gtids: boolean
  readonly ledger: boolean
  readonly lags: Readonly<Record<Member, number>>
  /** The values of each shard's rows. A row's id is its index, so rows of different shards can tie. */
  readonly values: Readonly<Record<Shard, ReadonlyArray<number>>>
  readonly callers: ReadonlyArray<Caller>
  readonly failovers: ReadonlyArray<Failover>
  readonly commits: ReadonlyArray<FakeServer.Behavior>
  /** Of the server that is no cluster. */
  readonly outage: { readonly at: number; readonly kind: "down" | "silence"; readonly lasts: number } | null
}

// The first choice of each list is the tamest, since that is the one a failure shrinks to.
const oneOf = <const A>(...choices: Array<A>) => fc.constantFrom<A>(...choices)
const list = <A>(item: fc.Arbitrary<A>, minLength: number, maxLength: number) =>
  fc.array(item, { minLength, maxLength, size: "max" })

const shard = oneOf<Shard>("east", "east", "east", "north", "south")
const client = oneOf<Client>(0, 0, 1)
const moment = oneOf(0, 5, 50, 100, 110, 150, 300, 450, 700, 1000, 1500)
const lag = oneOf(0, 0, 20, 300, Infinity)
const values = list(fc.integer({ min: 0, max: 3 }), 0, 6)
const trouble = oneOf<FakeServer.Behavior>(
  {},
  {},
  {},
  { delay: 20 },
  { delay: 200 },
  { sendDelay: 60 },
  { replyDelay: 200 },
  { replyDelay: Infinity },
  { drop: "statement" },
  { drop: "reply" },
  { error: 1213 }
)

const write: fc.Arbitrary<Write> = fc.record({
  _tag: oneOf("write"),
  shard,
  via: oneOf("declared", "plain", "transaction"),
  trouble,
  readBack: fc.record({ client, via: oneOf("read", "run", "merge"), pause: oneOf(0, 0, 30, 250, 700) })
})

const straddle: fc.Arbitrary<Straddle> = fc
  .record({
    _tag: oneOf("straddle"),
    shard: oneOf(...shardNames),
    other: oneOf(...shardNames),
    outside: oneOf(false, false, true),
    rollsBack: fc.boolean()
  })
  .filter(({ other, shard }) => other !== shard)

const query: fc.Arbitrary<Query> = fc.record({
  _tag: oneOf("query"),
  via: oneOf("merge", "page", "stream", "aggregate", "byKeys"),
  partial: fc.boolean(),
  onReplicas: fc.boolean(),
  direction: oneOf("asc", "desc"),
  offset: oneOf(0, 0, 1, 3),
  limit: oneOf(100, 2, 3, 5),
  troubled: shard,
  trouble
})

const failover: fc.Arbitrary<Failover> = fc.record({
  after: oneOf(100, 10, 120, 400),
  kind: oneOf("switchover", "crash", "silence", "loss", "split"),
  gap: oneOf(0, 50, 300, 1400),
  step: oneOf(1, 2)
})

const caller: fc.Arbitrary<Caller> = fc.record({
  at: moment,
  client,
  within: oneOf(1500, 1500, 400, 100),
  step: fc.oneof({ weight: 4, arbitrary: write }, { weight: 3, arbitrary: query }, { weight: 1, arbitrary: straddle })
})

const mixed: fc.Arbitrary<Scenario> = fc.record({
  seed: fc.noShrink(fc.nat()),
  replication: oneOf("asynchronous", "asynchronous", "group", "multiPrimary"),
  gtids: oneOf(true, true, true, false),
  ledger: fc.boolean(),
  lags: fc.record({ a: lag, b: lag, c: lag }),
  values: fc.record({ east: values, north: values, south: values }),
  callers: list(caller, 1, 10),
  failovers: list(failover, 0, 2),
  commits: list(trouble, 0, 3),
  outage: fc.oneof(
    { weight: 3, arbitrary: fc.constant(null) },
    { weight: 1, arbitrary: fc.record({ at: moment, kind: oneOf("down", "silence"), lasts: oneOf(50, 900) }) }
  )
})

/** Some writes at the moment when a rare failover makes them hardest. */
const aimed = (at: number, failover: Failover) =>
  fc.tuple(mixed, list(write, 1, 3)).map(([rest, writes]): Scenario => ({
    ...rest,
    replication: "asynchronous",
    gtids: true,
    ledger: false,
    lags: { a: Infinity, b: Infinity, c: Infinity },
    callers: [...writes.map((step): Caller => ({ at, client: 0, within: 1500, step })), ...rest.callers],
    failovers: [failover]
  }))

export const scenario: fc.Arbitrary<Scenario> = fc.oneof(
  { weight: 17, arbitrary: mixed },
  { weight: 2, arbitrary: aimed(50, { after: 100, kind: "loss", gap: 50, step: 1 }) },
  { weight: 1, arbitrary: aimed(1200, { after: 100, kind: "split", gap: 1400, step: 1 }) }
)
