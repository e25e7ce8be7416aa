// Each shard groups its own rows. Groups that compare equal are then combined, as they stream or once all are here.
import { Effect } from "effect"
import type * as Fanout from "../../fanout/fanout.js"
import type { Select } from "../types.js"
import { runAlone } from "../../deadline/branchRunner.js"
import { withCaller } from "../../deadline/caller.js"
import { followedBy } from "../../deadline/inline.js"
import { optionalBudget } from "../../fanout/fanout.js"
import * as Host from "../../host/fibers.js"
import { type Feed, merged, Opener } from "../feeds.js"
import type { Gather } from "../gather.js"
import { exactly, exactlyNow } from "../inexact.js"
import { tooWide } from "../reserve.js"
import { type Selected, statementsOf, wrapping } from "../select.js"
import type { RawRow, Read, Shard } from "../shard.js"
import { type Group, GroupTable, Report, toGroups } from "./groups.js"
import { filters, grouping, limitsShards, type Options, type Plan, toPlan } from "./plan.js"

interface Call {
  readonly plan: Plan
  readonly selected: ReadonlyArray<Selected>
  readonly gather: Gather
  readonly options: Fanout.Options
}

const buffered = ({ gather, options, plan, selected }: Call, needsAll: boolean) => {
  const reads = selected.map(wrapping(grouping(plan, limitsShards(plan))))
  const table = new GroupTable(plan)
  const combine = (answers: ReadonlyArray<readonly [Read, ReadonlyArray<RawRow> | void]>) =>
    exactly(() => {
      for (const [read, rows] of answers) if (rows) table.add(read, rows)
      const report = new Report(plan)
      report.add(table.sorted)
      return report.finish()
    })
  // A partial result may take in only the shards that turn out to have answered in time.
  const run = (read: Read): Effect.Effect<ReadonlyArray<RawRow> | void, unknown> =>
    needsAll ? followedBy(read.rows, (rows) => exactlyNow(() => table.add(read, rows))) : read.rows
  return gather({ tasks: reads, run, inAnyOrder: true, combine }, options)
}

const streamed = ({ gather, options: { concurrency, within }, plan, selected }: Call) => {
  const reads = selected.map(wrapping(grouping(plan, true)))
  const combine = (feeds: ReadonlyArray<readonly [Read, Feed]>) =>
    Effect.gen(function* () {
      const next = yield* exactly(() => merged(plan.order, feeds, toGroups(plan), Infinity))
      const report = new Report(plan)
      for (let groups; !report.isFull && (groups = yield* next) !== undefined;) report.add(groups as Array<Group>)
      return report.finish()
    })
  const all = Effect.flatMap(Effect.scope, (scope) =>
    gather({ tasks: reads, run: new Opener(reads, scope).openUnreserved, combine }, { concurrency })
  ).pipe(Effect.scoped)
  // The deadline of the fan-out alone would end when the streams have opened.
  return Effect.flatMap(Host.fromEither(optionalBudget(within, "within")), (budget) =>
    budget === undefined ? all : runAlone(all, { role: "deadline", budget, reserve: undefined })
  )
}

/** Streaming saves memory only if the result is smaller than what the shards send. */
const shrinks = (plan: Plan): boolean =>
  plan.order.keys.length > 0 &&
  !limitsShards(plan) &&
  (plan.end !== Infinity || filters(plan) || plan.measures.some(({ distinct }) => distinct !== undefined))

/** Without `needsAll` nothing streams, since a shard that fails halfway could not be taken out of the result again. */
export const aggregate =
  (needsAll: boolean) =>
  (
    shards: ReadonlyArray<Shard>,
    gather: Gather,
    select: Select<unknown>,
    options: Options & Fanout.Options
  ): Effect.Effect<unknown, unknown> =>
    withCaller(({ node }) =>
      Effect.gen(function* () {
        const plan = yield* Host.fromEither(toPlan(options))
        const call: Call = { plan, selected: yield* Host.fromEither(statementsOf(shards, select)), gather, options }
        const fits = shards.length > 0 && tooWide(shards, node?.optional === true) === undefined
        return yield* needsAll && fits && shrinks(plan) ? streamed(call) : buffered(call, needsAll)
      })
    )
