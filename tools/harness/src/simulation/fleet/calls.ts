// What the callers of a fleet do, and the record of what they were told.
import { type Cluster, Database, Deadline, type Shards } from "@effect-fanout/core"
import { SortKey } from "@effect-fanout/mysql"
import { SqlClient } from "@effect/sql"
import { Effect, Exit, Stream } from "effect"
import type { Journal } from "../journal.js"
import { type Caller, type Query, type Shard, shardNames, type Straddle, type Write } from "./scenario.js"
import { type Row, type Servers, troubleKey } from "./servers.js"

export interface Process {
  readonly cluster: Cluster.Cluster
  readonly shards: Shards.Shards
}

export interface Answer {
  readonly rows: ReadonlyArray<object>
  readonly missing: ReadonlyArray<string>
  /** False for pages that were given up before the last. */
  readonly isComplete: boolean
}

export interface Call {
  readonly id: number
  readonly caller: Caller
  exit?: Exit.Exit<unknown, unknown>
  answer?: Answer
  /** The ids of the writes that a read after this one's position saw. */
  seen?: Exit.Exit<ReadonlyArray<{ readonly id: number }>, unknown>
  /** A transaction's write on the other shard. */
  stray?: { readonly id: number; exit?: Exit.Exit<unknown, unknown> }
}

export interface World {
  readonly journal: Journal
  readonly servers: Servers
  readonly processes: readonly [Process, Process]
  readonly calls: Array<Call>
}

type AnyEffect = Effect.Effect<unknown, unknown>

const insert = (sql: Database.Database, id: number, shard: Shard) => sql`INSERT INTO writes VALUES (${id}, ${shard})`

const written = (sql: SqlClient.SqlClient, id: number) =>
  sql<{ id: number }>`SELECT id FROM writes WHERE (${id}, ${"east"})`

const readBack = ({ processes }: World, id: number, { client, via }: Write["readBack"], after: string) => {
  const { cluster, shards } = processes[client]
  if (via === "read") return cluster.replicas.read((db) => db.query(written(db, id)), { after })
  if (via === "run")
    return cluster.replicas.run(
      Effect.flatMap(SqlClient.SqlClient, (sql) => written(sql, id)),
      { after }
    )
  const reads = shards.only(["east"]).fromReplicas({ after: { east: after } })
  return reads.merge((sql) => written(sql, id), { orderBy: [SortKey.number("id")] })
}

const write = (world: World, call: Call, step: Write): AnyEffect =>
  Effect.gen(function* () {
    const { caller, id } = call
    const { cluster, shards } = world.processes[caller.client]
    const { client } = shards
    const statement = insert(client, id, step.shard)
    const once: AnyEffect =
      step.via === "plain"
        ? statement
        : step.via === "declared"
          ? client.write(statement)
          : client.transaction(statement)
    world.servers.troubles.set(troubleKey(id, step.shard), step.trouble)
    const attempt = once.pipe(shards.on(step.shard), Deadline.within(caller.within))
    call.exit = yield* Effect.exit(Effect.retry(attempt, { while: Database.isRetryable, times: 2 }))
    if (Exit.isFailure(call.exit) || step.shard !== "east") return
    const after = yield* Deadline.within(cluster.position, 1500)
    yield* Effect.sleep(step.readBack.pause)
    const read: Effect.Effect<ReadonlyArray<{ id: number }>, unknown> = readBack(world, id, step.readBack, after)
    call.seen = yield* Effect.exit(Deadline.within(read, 1500))
  })

const straddle = ({ journal, processes }: World, call: Call, step: Straddle): AnyEffect => {
  const { shards } = processes[call.caller.client]
  const { client } = shards
  const stray: NonNullable<Call["stray"]> = { id: journal.nextId() }
  const body = Effect.gen(function* () {
    yield* client.write(insert(client, call.id, step.shard))
    const other = client.write(insert(client, stray.id, step.other)).pipe(shards.on(step.other))
    call.stray = stray
    stray.exit = yield* Effect.exit(step.outside ? Database.outsideTransaction(other) : other)
    if (step.rollsBack) yield* Effect.fail("changed its mind")
  })
  const whole = client.transaction(body).pipe(shards.on(step.shard), Deadline.within(call.caller.within))
  return Effect.map(Effect.exit(whole), (exit) => (call.exit = exit))
}

/** Enough for every row, one at a time, and for some pages that a shard misses. */
const mostPages = 24

const ask = (shards: Shards.Shards, { caller: { within }, id }: Call, step: Query): Effect.Effect<Answer, unknown> => {
  const { direction, limit, offset } = step
  const reads = step.onReplicas ? shards.fromReplicas() : shards
  const select = (sql: SqlClient.SqlClient, shard: string) => sql<Row>`SELECT * FROM t WHERE (${id}, ${shard})`
  const orderBy = [SortKey.number("v", direction), SortKey.number("id")]
  /** The two modes take the same arguments, and differ only in how they wrap the result. */
  const gathered = <A>(use: (calls: Shards.Calls<string, "all">) => Effect.Effect<A, unknown>) =>
    step.partial
      ? Effect.map(use(reads.partial() as never), (result) => {
          const { missing, value } = result as Shards.PartialResult<A, unknown>
          return { value, missing: missing.map(({ shard }) => shard) }
        })
      : Effect.map(use(reads), (value) => ({ value, missing: [] as Array<string> }))
  const whole = (use: (calls: Shards.Calls<string, "all">) => Effect.Effect<ReadonlyArray<object>, unknown>) =>
    Effect.map(gathered(use), ({ missing, value }) => ({ rows: value, missing, isComplete: true }))

  switch (step.via) {
    case "merge":
      return whole((calls) => calls.merge(select, { orderBy, limit, offset, within }))
    case "aggregate":
      return whole((calls) =>
        calls.aggregate(select, {
          groupBy: [SortKey.number("v")],
          select: { n: "count", total: { sum: "id" }, last: { max: SortKey.number("id") } },
          orderBy: [[offset === 0 ? "v" : "n", direction]],
          limit,
          offset,
          within
        })
      )
    case "byKeys":
      return Effect.map(
        gathered((calls) => calls.byKeys(shardNames, (_, __, shard) => select(shards.client, shard), { within })),
        ({ missing, value }) => ({ rows: [...value.values()].flat(), missing, isComplete: true })
      )
    case "stream": {
      const all = Deadline.within(Stream.runCollect(reads.stream(select, { orderBy, limit, offset })), within)
      return Effect.map(all, (rows) => ({ rows: [...rows], missing: [], isComplete: true }))
    }
    case "page":
      return Effect.gen(function* () {
        const rows: Array<Row> = []
        const missing: Array<string> = []
        let after: string | undefined
        let pages = 0
        do {
          const page = yield* gathered((calls) => calls.page(select, { orderBy, limit, after, within }))
          rows.push(...page.value.rows)
          missing.push(...page.missing)
          after = page.value.next
        } while (after !== undefined && ++pages < mostPages)
        return { rows, missing, isComplete: after === undefined }
      })
  }
}

const query = ({ processes, servers }: World, call: Call, step: Query): AnyEffect => {
  servers.troubles.set(troubleKey(call.id, step.troubled), step.trouble)
  const answered = Effect.map(ask(processes[call.caller.client].shards, call, step), (answer) => (call.answer = answer))
  return Effect.map(Effect.exit(answered), (exit) => (call.exit = exit))
}

/** Adds its record to the world's calls. */
export const perform = (world: World, caller: Caller): Effect.Effect<Call> =>
  Effect.suspend(() => {
    const { step } = caller
    const call: Call = { id: world.journal.nextId(), caller }
    world.calls.push(call)
    const effect =
      step._tag === "write"
        ? write(world, call, step)
        : step._tag === "query"
          ? query(world, call, step)
          : straddle(world, call, step)
    return Effect.as(Effect.either(effect), call)
  })
