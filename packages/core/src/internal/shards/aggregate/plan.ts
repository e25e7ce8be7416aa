// Checks the options of an aggregate, and decides what the shards are asked for.
import { Array as Arr, Either, Predicate } from "effect"
import type { Rejected } from "../../../Errors.js"
import { invalid } from "../../outcome/errors.js"
import type { Fields } from "../compiled.js"
import { type Slice, toSlice } from "../merge.js"
import type { Key } from "../keyType.js"
import { Order, toColumn, toKey, toKeys } from "../order.js"
import { type Outline, type Output, tokenOutput } from "../outline.js"
import type { RawRow } from "../shard.js"
import type { Aggregate, AggregateOptions } from "../types.js"
import { avg, count, countDistinct, extreme, type Measure, type Scale, scaleOf, sum, sumDistinct } from "./measure.js"

/** A program in JavaScript can give anything, so each is checked all the same. */
export type Options = AggregateOptions<RawRow, string, Readonly<Record<string, Aggregate>>>

/** A key or an aggregate, by its place among the ranks of a whole group: the keys, and then the measures. */
interface Field {
  readonly at: number
  readonly scale: Scale
}

export interface Sorting extends Field {
  readonly sign: 1 | -1
}

export interface Condition extends Field {
  readonly operand: unknown
  readonly holds: (order: number) => boolean
}

export interface Plan extends Slice {
  /** The keys, in the order in which groups are combined. */
  readonly order: Order
  /** The same keys, as `groupBy` lists them. */
  readonly groupBy: ReadonlyArray<Key>
  readonly names: ReadonlyArray<string>
  readonly measures: ReadonlyArray<Measure>
  readonly fields: Fields
  readonly conditions: ReadonlyArray<Condition>
  readonly test: ((group: RawRow) => boolean) | undefined
  /** Empty if the order of the keys is already that of the result. */
  readonly sorting: ReadonlyArray<Sorting>
}

type Checked<A> = Either.Either<A, Rejected>

const refuse = (message: string): Checked<never> => Either.left(invalid(message))

const toMeasure = (name: string, aggregate: Aggregate, alias: string): Checked<Measure> => {
  if (aggregate === "count") return Either.right(count(undefined, alias))
  const option = `The aggregate ${JSON.stringify(name)}`
  const entries = Predicate.isRecord(aggregate) ? Object.entries(aggregate) : []
  const [kind = "", operand] = (entries.length === 1 && entries[0]) || []
  const key = toKey(operand, option, `${alias}key`)
  if (kind === "countDistinct") return Either.map(key, (key) => countDistinct(key, alias))
  if (kind === "min" || kind === "max") {
    return Either.flatMap(key, (key) =>
      key.type.hasExtremes
        ? Either.right(extreme(kind, key, alias))
        : refuse(`${option} cannot take this key: MIN and MAX do not follow the order of an ${key.type.name}.`)
    )
  }
  const make = new Map<string, (column: string, alias: string) => Measure>(
    Object.entries({ avg, count, sum, sumDistinct })
  ).get(kind)
  return make !== undefined && Predicate.isString(operand) && operand !== ""
    ? Either.map(toColumn(operand, option), (column) => make(column, alias))
    : refuse(
        `${option} must be "count", { count | sum | sumDistinct | avg: column } or { min | max | countDistinct: sortKey }.`
      )
}

type Term = readonly [name: string, direction: "asc" | "desc"]

const isTerm = (term: unknown): term is Term =>
  Array.isArray(term) && term.length === 2 && Predicate.isString(term[0]) && (term[1] === "asc" || term[1] === "desc")

const toTerms = (orderBy: unknown): Checked<ReadonlyArray<Term>> =>
  Array.isArray(orderBy) && orderBy.every(isTerm)
    ? Either.right(orderBy)
    : refuse('The orderBy of an aggregate must be an array of [name, "asc" or "desc"].')

const operators = new Map<unknown, Condition["holds"]>([
  ["=", (order) => order === 0],
  ["<>", (order) => order !== 0],
  ["!=", (order) => order !== 0],
  ["<", (order) => order < 0],
  ["<=", (order) => order <= 0],
  [">", (order) => order > 0],
  [">=", (order) => order >= 0]
])

type Find = (name: unknown, option: string) => Checked<Field>

const toCondition = (condition: unknown, find: Find): Checked<Condition> => {
  const [name, operator, value] = Array.isArray(condition) && condition.length === 3 ? condition : []
  const holds = operators.get(operator)
  if (holds === undefined) {
    return refuse("having must be a function, or an array of [name, operator, value] with =, <>, <, <=, > or >=.")
  }
  return Either.flatMap(find(name, "having"), (field) => {
    const operand = /^(string|number|bigint)$/.test(typeof value) ? field.scale.parse(String(value)) : undefined
    return operand === undefined
      ? refuse(
          `having cannot compare ${JSON.stringify(name)} exactly with that value. It takes plain numbers, and dates and ` +
            "times as the server writes them. For anything else, filter in the SELECT or give having a function."
        )
      : Either.right({ ...field, operand, holds })
  })
}

/** The keys in the order that `orderBy` gives them, if no aggregate has a say in the order of the result. */
const keysInOrder = (keys: ReadonlyArray<Key>, terms: ReadonlyArray<Term>): ReadonlyArray<Key> | undefined => {
  const rest = new Map(keys.map((key) => [key.column, key]))
  const first: Array<Key> = []
  for (const [name, direction] of terms) {
    const key = rest.get(name)
    if (key !== undefined) first.push({ ...key, direction })
    else if (rest.size > 0 && !first.some(({ column }) => column === name)) return undefined
    rest.delete(name)
  }
  return [...first, ...keys.filter(({ column }) => rest.has(column))]
}

export const toPlan = (options: Options): Checked<Plan> =>
  Either.gen(function* () {
    const given = yield* toKeys(options.groupBy ?? [], "groupBy", 0)
    const groupBy = Arr.dedupeWith(given, (a, b) => a.column === b.column)
    const named = Predicate.isRecord(options.select) ? Object.entries<Aggregate>(options.select) : []
    const names = named.map(([name]) => name)
    if (names.length + groupBy.length === 0) return yield* refuse("select must name at least one aggregate.")
    const clash = groupBy.find(({ column }) => names.includes(column))
    if (clash) return yield* refuse(`${JSON.stringify(clash.column)} names both a key of groupBy and an aggregate.`)
    const measures = yield* Either.all(named.map(([name, one], at) => toMeasure(name, one, `fanoutpart${at}`)))

    const terms = yield* toTerms(options.orderBy ?? [])
    const inOrder = keysInOrder(groupBy, terms)
    const order = new Order(inOrder ?? groupBy)
    const ranked = [...order.keys.map(({ column }) => column), ...names]
    const find: Find = (name, option) => {
      const at = ranked.indexOf(name as string)
      return at < 0
        ? refuse(`${option} names ${JSON.stringify(String(name))}, which is neither a key of groupBy nor an aggregate.`)
        : Either.right({ at, scale: measures[at - order.keys.length] ?? scaleOf(order, at) })
    }
    const sorting = yield* Either.all(
      terms.map(([name, direction]) =>
        Either.map(find(name, "orderBy"), (field): Sorting => ({ ...field, sign: direction === "asc" ? 1 : -1 }))
      )
    )

    const having = options.having ?? []
    const test = Predicate.isFunction(having) ? (having as Plan["test"]) : undefined
    const listed: ReadonlyArray<unknown> = test !== undefined ? [] : Array.isArray(having) ? having : [having]
    const conditions = yield* Either.all(listed.map((condition) => toCondition(condition, find)))
    const slice = yield* toSlice(options)
    const fields: Fields = [
      ...groupBy.map(({ column }) => [column, column] as const),
      ...measures.flatMap(({ valuesOf }, at) =>
        valuesOf === undefined ? [] : [[names[at] as string, valuesOf] as const]
      )
    ]
    return { ...slice, order, groupBy, names, measures, fields, conditions, test, sorting: inOrder ? [] : sorting }
  })

/** Whether some groups are left out after they have been combined. */
export const filters = ({ conditions, test }: Plan): boolean => conditions.length > 0 || test !== undefined

/**
 * Whether each shard can stop at the limit. A group among the first n of all is among the first n of each shard that
 * has it, but only in the order of the keys, and only if each of a shard's rows is a whole group that will be kept.
 */
export const limitsShards = (plan: Plan): boolean =>
  plan.end !== Infinity &&
  plan.order.keys.length > 0 &&
  plan.sorting.length === 0 &&
  !filters(plan) &&
  plan.measures.every(({ distinct }) => distinct === undefined)

export const valueAlias = ({ alias }: Key): string => `${alias}value`

/** A shard's groups, in the order of the keys if `sorted`. */
export const grouping = (plan: Plan, sorted: boolean): Outline => {
  const { keys } = plan.order
  const valueOutput = (key: Key): Output => ({ alias: valueAlias(key), column: key.column, form: "value" })
  return {
    groupBy: [...keys, ...plan.measures.flatMap(({ distinct }) => distinct ?? [])],
    outputs: [
      ...keys.flatMap((key) => [valueOutput(key), tokenOutput(key)]),
      ...plan.measures.flatMap(({ outputs }) => outputs)
    ],
    orderBy: sorted ? keys : [],
    limit: limitsShards(plan) ? plan.end : Infinity
  }
}
