// What must hold of clusters and shards, and what a run got to.
import { Database, DeadlineExceeded, Inexact, OutcomeUnknown, Rejected } from "@effect-fanout/core"
import { Cause, Exit } from "effect"
import { isDeepStrictEqual } from "node:util"
import { errorOf } from "../journal.js"
import type { Call } from "./calls.js"
import type { Evidence, Sent } from "./play.js"
import { type Query, type Scenario, type Shard, shardNames } from "./scenario.js"
import { type Row, rowsOf, type Term } from "./servers.js"

type Oracle = (evidence: Evidence) => void

const succeeded = (exit: Exit.Exit<unknown, unknown> | undefined) => exit !== undefined && Exit.isSuccess(exit)
const attemptsOf = (sent: ReadonlyArray<Sent>, id: number) => sent.filter(({ call, isWrite }) => isWrite && call === id)
const timesApplied = (sent: ReadonlyArray<Sent>, id: number) =>
  attemptsOf(sent, id).filter(({ applied }) => applied === "yes").length
const shareServer = (a: Shard, b: Shard) => (a === "east") === (b === "east")

const nothingDies: Oracle = ({ calls, journal, logs }) => {
  for (const exit of calls.flatMap(({ exit, seen, stray }) => [exit, seen, stray?.exit])) {
    if (exit && Exit.isFailure(exit)) journal.expect("defect", !Cause.isDie(exit.cause), Cause.pretty(exit.cause))
  }
  for (const event of logs.flat()) journal.expect("P2", event._tag !== "Breach", `entry ${event.id} is a breach`)
}

const statementsReachTheirShard: Oracle = ({ journal, sent }) => {
  for (const { call, meantFor, receivedAt, schema, server } of sent) {
    const reached = server === "plain" ? schema : "east"
    journal.expect(
      "shard",
      reached === meantFor || receivedAt === undefined,
      `call ${call} for ${meantFor} reached ${reached}`
    )
  }
}

/** A client learns of a change of roles within this time. */
const noticing = 1000

const termsBefore = (terms: ReadonlyArray<Term>, at: number) =>
  terms.filter((term, index) => term.at <= at && (terms[index + 1]?.at ?? Infinity) >= at - noticing)

const writesGoToThePrimary: Oracle = ({ journal, scenario, sent, terms }) => {
  for (const { at, call, isWrite, server } of sent) {
    if (!isWrite || server === "plain") continue
    const wasPrimary = termsBefore(terms, at).some(
      ({ writable }) => writable.includes(server) && (writable.length === 1 || scenario.replication === "multiPrimary")
    )
    journal.expect("primary", wasPrimary, `write ${call} was sent to ${server} at ${at} ms, which was not the primary`)
  }
}

const writesAreAppliedOnce: Oracle = ({ calls, journal, sent }) => {
  for (const { caller, exit, id } of calls) {
    if (caller.step._tag === "query") continue
    const error = errorOf(exit)
    const isOpen =
      (error instanceof OutcomeUnknown || error instanceof DeadlineExceeded) && !Database.isRetryable(error)
    const times = timesApplied(sent, id)
    const isTrue = isOpen ? times <= 1 : times === Number(succeeded(exit))
    journal.expect("P6", isTrue, `write ${id} was applied ${times} times, and its caller got ${error ?? "success"}`)
  }
}

const positionsAreReached: Oracle = ({ calls, journal }) => {
  for (const { id, seen } of calls) {
    if (seen === undefined || Exit.isFailure(seen)) continue
    journal.expect(
      "position",
      seen.value.some((row) => row.id === id),
      `a read after write ${id} did not see it`
    )
  }
}

const transactionsKeepToOneServer: Oracle = ({ calls, journal, sent }) => {
  for (const {
    caller: { step },
    id,
    stray
  } of calls) {
    if (step._tag !== "straddle" || stray === undefined) continue
    const error = errorOf(stray.exit)
    const isRefused = error instanceof Rejected && error.reason === "invalid"
    const times = timesApplied(sent, stray.id)
    if (step.outside) {
      journal.expect(
        "P8",
        !isRefused && (times === 1 || !succeeded(stray.exit)),
        `write ${stray.id} did not stay outside`
      )
    } else if (shareServer(step.shard, step.other)) {
      const due = succeeded(stray.exit) ? timesApplied(sent, id) : 0
      journal.expect("P8", times === due, `write ${stray.id} did not share the fate of transaction ${id}`)
    } else {
      const isKept = attemptsOf(sent, stray.id).length === 0 && !succeeded(stray.exit)
      journal.expect("P8", isKept, `write ${stray.id} left transaction ${id} for another server`)
    }
  }
}

/** What one table with the rows of these shards gives. The sorts are stable, so ties come in the order of the shards. */
const onOneTable = (scenario: Scenario, shards: ReadonlyArray<Shard>, step: Query): ReadonlyArray<object> => {
  const { limit, offset, via } = step
  const sign = step.direction === "asc" ? 1 : -1
  const rows = shards.flatMap((shard) => rowsOf(scenario, shard))
  if (via === "byKeys") return rows
  const sorted = rows.toSorted((a, b) => sign * (a.v - b.v) || a.id - b.id)
  if (via !== "aggregate") return via === "page" ? sorted : sorted.slice(offset, offset + limit)
  return [...new Set(rows.map(({ v }) => v))]
    .map((v) => {
      const ids = rows.filter((row) => row.v === v).map(({ id }) => id)
      return { v, n: ids.length, total: String(ids.reduce((a, b) => a + b)), last: Math.max(...ids) }
    })
    .sort((a, b) => (offset === 0 ? sign * (a.v - b.v) : sign * (a.n - b.n) || a.v - b.v))
    .slice(offset, offset + limit)
}

const answersAreWholeOrSaySo: Oracle = ({ calls, journal, scenario }) => {
  for (const {
    answer,
    caller: { step },
    exit,
    id
  } of calls) {
    if (step._tag !== "query") continue
    journal.expect("P9", !(errorOf(exit) instanceof Inexact), `${step.via} ${id} gave ${errorOf(exit)}`)
    if (answer === undefined) continue
    const { isComplete, missing, rows } = answer
    const message = `${step.via} ${id} gave ${JSON.stringify(rows)}, with [${missing}] missing`
    const answered = shardNames.filter((shard) => !missing.includes(shard))
    if (step.via !== "page" || missing.length === 0) {
      journal.expect("P9", isDeepStrictEqual(rows, onOneTable(scenario, answered, step)), message)
      continue
    }
    // A shard that missed a page gives its rows later, but each once and in order.
    for (const shard of shardNames) {
      const given = rows.filter((row) => (row as Row).shard === shard)
      const due = onOneTable(scenario, [shard], step)
      journal.expect("P9", isDeepStrictEqual(given, isComplete ? due : due.slice(0, given.length)), message)
    }
  }
}

export const oracles: ReadonlyArray<Oracle> = [
  nothingDies,
  statementsReachTheirShard,
  writesGoToThePrimary,
  writesAreAppliedOnce,
  positionsAreReached,
  transactionsKeepToOneServer,
  answersAreWholeOrSaySo
]

type Measure = (evidence: Evidence) => number

const calls =
  (test: (call: Call, evidence: Evidence) => unknown): Measure =>
  (evidence) =>
    evidence.calls.filter((call) => test(call, evidence)).length

const answers = (via: Query["via"]) =>
  calls(({ answer, caller: { step } }) => step._tag === "query" && step.via === via && answer)

const wasWritable = ({ at, server }: Sent, terms: ReadonlyArray<Term>) =>
  terms.findLast((term) => term.at <= at)?.writable.some((name) => name === server)

export const measures: Readonly<Record<string, Measure>> = {
  failovers: ({ scenario }) => scenario.failovers.length,
  "writes applied": ({ sent }) => sent.filter(({ applied }) => applied === "yes").length,
  "writes refused by an old primary": ({ sent }) => sent.filter(({ errno }) => errno === 1290).length,
  "writes sent to two members": calls(
    ({ id }, { sent }) => new Set(attemptsOf(sent, id).map(({ server }) => server)).size > 1
  ),
  "writes of unknown outcome": calls(({ exit }) => errorOf(exit) instanceof OutcomeUnknown),
  "reads after a position": calls(({ seen }) => succeeded(seen)),
  "reads after a position, on a replica": calls(
    ({ id, seen }, { sent, terms }) =>
      succeeded(seen) && sent.some((one) => one.call === id && !one.isWrite && !wasWritable(one, terms))
  ),
  "reads refused as stale": calls(({ seen }) => {
    const error = errorOf(seen)
    return error instanceof Rejected && error.reason === "stale"
  }),
  merges: answers("merge"),
  "merges read in pages": answers("page"),
  "merges read as streams": answers("stream"),
  aggregates: answers("aggregate"),
  "calls by keys": answers("byKeys"),
  "answers with a shard missing": calls(({ answer }) => answer?.missing.length),
  "writes kept from leaving a transaction": calls(({ stray }) => {
    const error = errorOf(stray?.exit)
    return error instanceof Rejected && error.reason === "invalid"
  }),
  "writes that outlived a rollback, as asked": calls(
    ({ id, stray }, { sent }) => stray && timesApplied(sent, stray.id) > timesApplied(sent, id)
  )
}
