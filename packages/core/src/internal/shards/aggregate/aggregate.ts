// Each shard groups its own rows. Groups that compare equal are then combined, as they stream or once all are here.
import { Effect } from "effect"
import type * as Fanout from "../../fanout/fanout.js"
import { runAlone } from "../../deadline/branchRunner.js"
import { withCaller } from "../../deadline/caller.js"
import { followedBy } from "../../deadline/inline.js"
import { optionalBudget } from "../../fanout/fanout.js"
import * as Host from "../../host/fibers.js"
import { finishGroups, mapGroup } from "../compiled.js"
import { type Feed, merged, Opener } from "../feeds.js"
import { gather, gatherAll, type Gathering, type Quorum } from "../gather.js"
import { exactly, exactlyNow, type MergeError } from "../inexact.js"
import { tooWide } from "../reserve.js"
import { wrapping } from "../select.js"
import type { RawRow, Read } from "../shard.js"
import type { Selected, Source } from "../source.js"
import { type Group, GroupTable, Report, toGroups } from "./groups.js"
import { filters, grouping, limitsShards, type Options, type Plan, toPlan } from "./plan.js"

type Groups = ReadonlyArray<RawRow>

interface Call {
  readonly plan: Plan
  readonly selected: ReadonlyArray<Selected>
  readonly options: Fanout.Options
  readonly finish: (groups: Groups) => Effect.Effect<Groups>
}

const buffered = ({ finish, options, plan, selected }: Call, quorum: Quorum): Gathering<Groups, MergeError> => {
  const reads = selected.map(wrapping(grouping(plan, limitsShards(plan))))
  const table = new GroupTable(plan)
  const combine = (answers: ReadonlyArray<readonly [Read, ReadonlyArray<RawRow> | void]>) =>
    exactly(() => {
      for (const [read, rows] of answers) if (rows) table.add(read, rows)
      const report = new Report(plan)
      report.add(table.sorted)
      return report.finish()
    }).pipe(Effect.flatMap(finish))
  // A partial result may take in only the shards that turn out to have answered in time.
  const run = (read: Read): Effect.Effect<ReadonlyArray<RawRow> | void, MergeError> =>
    quorum.mode === "all" ? followedBy(read.rows, (rows) => exactlyNow(() => table.add(read, rows))) : read.rows
  return gather(quorum, { tasks: reads, run, combine }, options)
}

const streamed = ({
  finish,
  options: { concurrency, within },
  plan,
  selected
}: Call): Gathering<Groups, MergeError> => {
  const reads = selected.map(wrapping(grouping(plan, true)))
  const combine = (feeds: ReadonlyArray<readonly [Read, Feed]>) =>
    Effect.gen(function* () {
      const next = yield* exactly(() => merged(plan.order, feeds, toGroups(plan), Infinity))
      const report = new Report(plan)
      for (let groups; !report.isFull && (groups = yield* next) !== undefined;) report.add(groups as Array<Group>)
      return yield* finish(report.finish())
    })
  const all = Effect.flatMap(Effect.scope, (scope) =>
    gatherAll({ tasks: reads, run: new Opener(reads, scope).openUnreserved, combine }, { concurrency })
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

/** A partial call never streams, since a shard that fails halfway could not be taken out of the result again. */
export const aggregate = (
  { built, selected, shards }: Source,
  options: Options,
  quorum: Quorum
): Gathering<Groups, MergeError> =>
  withCaller(({ node }) =>
    Effect.flatMap(Host.fromEither(toPlan(options)), (given) => {
      const { fields, test } = given
      const plan: Plan = { ...given, test: test && ((group) => test(mapGroup(built, fields, group))) }
      const call: Call = { plan, selected, options, finish: (groups) => finishGroups(built, fields, groups) }
      const fits = shards.length > 0 && tooWide(shards, node?.optional === true) === undefined
      return quorum.mode === "all" && fits && shrinks(plan) ? streamed(call) : buffered(call, quorum)
    })
  )
