// Lets a merge take a query builder's query. The merge sees a plain statement, on a shard that names columns and maps
// rows as the builder does.
import type { Constructor, Statement } from "@effect/sql/Statement"
import { Effect, Either, Predicate, Stream } from "effect"
import type { Compiled, Table } from "../../Compiled.js"
import type { Database } from "../client/database.js"
import type { Rejected } from "../../Errors.js"
import type { Mergeable, Select } from "./types.js"
import { viewOf } from "../client/client.js"
import { isCompiled, mapAsync, mapStreamAsync, notARead, type Rows, uncompiled, viewFor } from "../client/compiled.js"
import { plainConstructor } from "../client/plainStatement.js"
import * as Host from "../host/fibers.js"
import type { Gather } from "./gather.js"
import { inspect, ownLimit } from "./selectText.js"
import type { Shard } from "./shard.js"

type Row = Readonly<Record<string, unknown>>

interface Built {
  readonly compiled: Compiled<unknown>
  readonly table: Table<unknown>
}

interface Adapted {
  readonly shards: ReadonlyArray<Shard>
  readonly select: Select<unknown>
  /** Unset if the SELECT is a plain statement. */
  readonly built?: Built | undefined
}

/** The builder's names take the place of the client's `transformQueryNames`. */
const shardFor = (shard: Shard, { compiled, table }: Built): Shard => {
  const view = viewFor(shard.view, compiled, table)
  const compiler = viewOf(shard.db)?.transforms.compiler.withoutTransform
  const plain = compiler === undefined ? shard.db : plainConstructor(compiler, () => view)
  const sql = (first: TemplateStringsArray | string, ...values: Array<unknown>) =>
    typeof first === "string" ? plain(table.columnOf(first)) : plain(first, ...values)
  return { ...shard, view, db: Object.assign(sql as Constructor, shard.db, plain) as Database }
}

const adapt = (given: ReadonlyArray<Shard>, source: Mergeable<unknown>): Effect.Effect<Adapted, Rejected> =>
  Effect.suspend(() => {
    const make = Predicate.isFunction(source) ? source : isCompiled(source) ? () => source : undefined
    if (make === undefined) {
      const refusal = uncompiled(source)
      return refusal ? Effect.fail(refusal) : Effect.succeed({ shards: given, select: source as Select<unknown> })
    }
    const statements = new Map<string, Statement<unknown>>()
    const shards: Array<Shard> = []
    let built: Built | undefined
    for (const shard of given) {
      const made = make(shard.db, shard.name)
      const refusal = !isCompiled(made) ? uncompiled(made) : made.writes ? notARead() : undefined
      if (refusal !== undefined) return Effect.fail(refusal)
      if (isCompiled(made)) {
        if (built?.compiled !== made) {
          // As a table the SELECT may be wrapped once more, which would hide a LIMIT from the merge's own check.
          const checked = inspect(made.sql)
          if (Either.isLeft(checked)) return Effect.fail(Host.leftOf(checked))
          if (Host.rightOf(checked).limited) return Effect.fail(ownLimit())
          built = { compiled: made, table: made.asTable() }
        }
        statements.set(shard.name, shard.db.unsafe(built.table.sql, made.params))
        shards.push(shardFor(shard, built))
      } else {
        statements.set(shard.name, made)
        shards.push(shard)
      }
    }
    return Effect.succeed<Adapted>({ shards, select: (_, name) => statements.get(name) as Statement<unknown>, built })
  })

/** What the builder still has to do to a call's result. */
export type Finish = (result: never, built: Built, options: never) => Effect.Effect<unknown>

export const finishRows: Finish = (rows: Rows, { compiled }) => mapAsync(compiled, rows)

export const finishPage: Finish = (page: { readonly rows: Rows }, { compiled }) =>
  Effect.map(mapAsync(compiled, page.rows), (rows) => ({ ...page, rows }))

interface Grouping {
  readonly having?: unknown
  readonly groupBy?: ReadonlyArray<{ readonly column: string }>
  readonly select?: Readonly<Record<string, Partial<Record<"min" | "max", { readonly column: string }>>>>
}

/** A group's keys, minimums and maximums are values of the builder's columns. Pairs each one's name with its field. */
const fieldsOf = (options: Grouping): ReadonlyArray<readonly [name: string, field: string]> => [
  ...(options.groupBy ?? []).map(({ column }) => [column, column] as const),
  ...Object.entries(options.select ?? {}).flatMap(([name, { max, min = max }]) =>
    min === undefined ? [] : [[name, min.column] as const]
  )
]

export const finishGroups: Finish = (groups: ReadonlyArray<Row>, { compiled, table }, options: Grouping) =>
  Effect.gen(function* () {
    const mapped = groups.map((group) => ({ ...group }))
    for (const [name, field] of fieldsOf(options)) {
      const column = table.columnOf(field)
      const rows = yield* mapAsync(compiled, table.mapRows(groups.map((group) => ({ [column]: group[name] }))))
      mapped.forEach((group, at) => {
        const row = rows[at] as Row
        if (field in row) group[name] = row[field]
      })
    }
    return mapped
  })

/** A `having` function is given the builder's values too. It cannot wait for a mapping that is asynchronous. */
const withMappedHaving = <O>(options: O, { table }: Built): O => {
  const { having } = options as Grouping
  if (!Predicate.isFunction(having)) return options
  const test = (group: Row) => {
    const mapped = { ...group }
    for (const [name, field] of fieldsOf(options as Grouping)) {
      const row = table.mapRows([{ [table.columnOf(field)]: group[name] }])[0] as Row
      if (field in row) mapped[name] = row[field]
    }
    return having(mapped)
  }
  return { ...options, having: test }
}

type Call<O> = (
  shards: ReadonlyArray<Shard>,
  gather: Gather,
  select: Select<unknown>,
  options: O
) => Effect.Effect<unknown, unknown>

export const takingBuilders =
  <O>(call: Call<O>, finish: Finish) =>
  (
    given: ReadonlyArray<Shard>,
    gather: Gather,
    source: Mergeable<unknown>,
    options: O
  ): Effect.Effect<unknown, unknown> =>
    Effect.flatMap(adapt(given, source), ({ built, select, shards }) => {
      if (built === undefined) return call(shards, gather, select, options)
      const finishing: Gather = (plan, fanout) => {
        const combine = (answers: Parameters<typeof plan.combine>[0]) =>
          Effect.flatMap(plan.combine(answers), (result) => finish(result as never, built, options as never))
        return gather({ ...plan, combine }, fanout)
      }
      return call(shards, finishing, select, withMappedHaving(options, built))
    })

export const streamTakingBuilders =
  <O>(call: (shards: ReadonlyArray<Shard>, select: Select<unknown>, options: O) => Stream.Stream<object, unknown>) =>
  (given: ReadonlyArray<Shard>, source: Mergeable<unknown>, options: O): Stream.Stream<unknown, unknown> =>
    Stream.unwrap(
      Effect.map(adapt(given, source), ({ built, select, shards }) => {
        const rows = call(shards, select, options)
        return built === undefined ? rows : mapStreamAsync(built.compiled, rows)
      })
    )
