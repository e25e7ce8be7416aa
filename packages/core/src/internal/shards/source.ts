// Makes each shard's SELECT from what the caller gave, and refuses one whose parts would not add up to the whole.
import { isFragment, type Statement } from "@effect/sql/Statement"
import { Effect, Either, Predicate } from "effect"
import { Rejected } from "../../Errors.js"
import { isCompiled, notARead, uncompiled } from "../client/compiled.js"
import { invalid } from "../outcome/errors.js"
import { asDerived } from "../sql/derived.js"
import type { Hazard } from "../sql/spread.js"
import { type Built, shardFor } from "./compiled.js"
import type { Shard } from "./shard.js"
import type { Mergeable, SelectOptions } from "./types.js"

/** A shard with its SELECT, which has been checked. */
export interface Selected {
  readonly shard: Shard
  readonly statement: Statement<unknown>
  /** The text and the values as the caller wrote them, to which a cursor is tied. */
  readonly text: string
  readonly params: ReadonlyArray<unknown>
  readonly hints: string
}

export interface Source {
  readonly shards: ReadonlyArray<Shard>
  readonly selected: ReadonlyArray<Selected>
  /** Set if a query builder made the SELECT. */
  readonly built: Built | undefined
}

/** Each cause, with what to write instead. Of several, the first is told. */
const advice: Readonly<Record<Hazard, string>> = {
  variable: "uses a user variable, of which each shard has its own. Bind the value, or compute it from the merged rows",
  subquery:
    "has a subquery that would see only the rows of one shard. Ask for its result first and bind that, or tie it to " +
    "the outer row by a key, as in EXISTS (SELECT 1 FROM items WHERE items.order_id = orders.id)",
  limit: "has a LIMIT of its own, which would cut each shard's rows short. Use the limit and offset options",
  window: "has a window function, which would see only the rows of one shard. Compute it from the merged rows",
  grouping:
    "has a GROUP BY, which would give a group once for each shard that has it. Select the plain rows, and use " +
    "shards.aggregate with groupBy and having",
  aggregate:
    "has an aggregate function, which would give a result for each shard. Select the plain rows, and use " +
    "shards.aggregate with select",
  distinct:
    "has DISTINCT, which would give a row once for each shard that has it. Select the plain rows, and use " +
    "shards.aggregate with groupBy",
  setOperation:
    "has a UNION, EXCEPT or INTERSECT, which would compare only the rows of one shard. Write UNION ALL, and remove " +
    "duplicates with the groupBy of shards.aggregate",
  join:
    "has a join that would miss the pairs of rows on two shards. Join by a key and the column that refers to it, as " +
    "in ON items.order_id = orders.id",
  relevance:
    "uses the relevance of a MATCH, which each shard works out from its own rows. Keep MATCH to the WHERE clause, " +
    "without QUERY EXPANSION",
  constant: "has rows that come from no table, which every shard would give again. Add them to the merged rows",
  tooLarge: "has too many joins or nested brackets to be checked. Make it simpler"
}

/** Gives the hints of a text that may be sent. */
const check = (text: string, counts: (hazard: Hazard) => boolean): string | Rejected => {
  const { hasSemicolon, hazards, hints, isUnbalanced } = asDerived(text)
  if (isUnbalanced) return invalid("The SELECT has a quote, a comment or a bracket without its partner.")
  if (hasSemicolon) return invalid("The SELECT becomes a derived table, so it cannot hold a semicolon.")
  const hazard = (Object.keys(advice) as Array<Hazard>).find((one) => hazards.has(one) && counts(one))
  return hazard === undefined
    ? hints
    : invalid(`The SELECT ${advice[hazard]}. If it is meant for each shard by itself, set perShard: true.`)
}

const notAStatement = "The SELECT must be a function that returns a statement, such as (sql) => sql`SELECT …`."

export const sourceOf = (
  shards: ReadonlyArray<Shard>,
  select: Mergeable<unknown>,
  { perShard = false }: SelectOptions
): Either.Either<Source, Rejected> => {
  if (!Predicate.isBoolean(perShard)) return Either.left(invalid("perShard must be true or false."))
  // A lone shard is the whole table. A LIMIT has its one rule all the same, since an option does its job.
  const counts = (hazard: Hazard) => !perShard && (shards.length > 1 || hazard === "limit")
  const selected: Array<Selected> = []
  let built: Built | undefined
  for (const given of shards) {
    const made = Predicate.isFunction(select) ? select(given.db, given.name) : select
    let shard = given
    let statement: Statement<unknown>
    if (isCompiled(made)) {
      if (made.writes) return Either.left(notARead())
      if (built?.compiled !== made) built = { compiled: made, table: made.asTable() }
      shard = shardFor(given, built)
      statement = given.db.unsafe(built.table.sql, made.params)
    } else {
      // Anything but a statement would be bound as a value.
      const isStatement = Predicate.isFunction(select) && Effect.isEffect(made) && isFragment(made)
      const refusal = uncompiled(made) ?? (isStatement ? undefined : invalid(notAStatement))
      if (refusal !== undefined) return Either.left(refusal)
      statement = made as Statement<unknown>
    }
    const [text, params] = statement.compile()
    const last = selected.at(-1)
    const hints = last?.text === text ? last.hints : check(text, counts)
    if (hints instanceof Rejected) return Either.left(hints)
    selected.push({ shard, statement, text, params, hints })
  }
  return Either.right({ shards, selected, built })
}
