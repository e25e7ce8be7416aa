// What a run got to, so that a pass can be told from runs that tested nothing.
import { OutcomeUnknown, Rejected, SqlError } from "@effect-fanout/core"
import { Exit } from "effect"
import { causeOf } from "../edition.js"
import { type Evidence, isApplied, isCommit, precedesCommit, isSharedRead, ranPast, type Sent } from "./evidence.js"
import { errorOf } from "./journal.js"
import { mustFinish } from "./oracles/kills.js"
import { dueAt } from "./program.js"
import type { Outage, Step } from "./scenario.js"

type Measure = (evidence: Evidence) => number

const count = <A>(items: Iterable<A>, test: (item: A) => unknown) => [...items].filter(test).length

const blocks =
  (tag: Step["_tag"]): Measure =>
  ({ journal }) =>
    count(journal.blocks, ({ startedAt, step }) => step._tag === tag && startedAt !== undefined)

const kills =
  (test: (kill: Evidence["sent"][number]["kills"][number], statement: Evidence["sent"][number]) => unknown): Measure =>
  ({ sent }) =>
    sent.reduce((sum, statement) => sum + count(statement.kills, (kill) => test(kill, statement)), 0)

const verdicts =
  (tag: string): Measure =>
  ({ journal }) =>
    count(journal.calls.values(), ({ verdicts }) => verdicts.some(({ _tag }) => _tag === tag))

const refusals =
  (reason: Rejected["reason"]): Measure =>
  ({ journal }) =>
    count(journal.calls.values(), ({ exit }) => {
      const error = errorOf(exit)
      return error instanceof Rejected && error.reason === reason
    })

const outages =
  (kind: Outage["kind"]): Measure =>
  ({ scenario, sent }) =>
    count(
      scenario.faults.outages.filter((outage) => outage.kind === kind),
      ({ at, server }) => sent.some((one) => one.server === server && one.at <= at && (one.endedAt ?? Infinity) >= at)
    )

const commands =
  (name: string): Measure =>
  ({ logs }) =>
    count(logs.flat(), (event) => event._tag === "Command" && event.command === name)

const isFence = ({ sql }: Sent) => sql.includes("(id, applied, at) VALUES") && sql.includes("', 0, ")

const arrival = (statement: Sent | undefined) => statement?.call?.place.around.at(-1)?.startedAt ?? 0

export const measures: Readonly<Record<string, Measure>> = {
  "statements sent": ({ sent }) => sent.length,
  "writes applied": ({ sent }) => count(sent, isApplied),
  "fan-outs": blocks("fanout"),
  "deadlines passed": ({ journal }) => journal.expiries.size,
  "answers on a deadline's tick": ({ sent }) =>
    count(sent, ({ call, endedAt, status }) => status === "completed" && call && endedAt === dueAt(call.place)),
  transactions: blocks("transaction"),
  "statements sent with their COMMIT": (evidence) =>
    count(evidence.sent, (one) => one.call?.batch !== undefined && precedesCommit(one, evidence)),
  "statements skipped after a failure": ({ sent }) => count(sent, ({ status }) => status === "skipped"),
  "variables left by pooled work": ({ sent }) =>
    count(
      sent,
      ({ call, status }) => call?.sql.text === "variable" && call.session === undefined && status === "completed"
    ),
  savepoints: ({ sent }) => count(sent, ({ sql }) => sql.startsWith("SAVEPOINT")),
  "commits of unknown outcome": ({ journal }) =>
    count(journal.blocks, ({ exit, step }) => step._tag === "transaction" && errorOf(exit) instanceof OutcomeUnknown),
  "ledger rows sent": ({ sent }) => count(sent, ({ sql }) => /\(id, applied, at\) VALUES \(x'\w+', 1, /.test(sql)),
  "fences set": ({ sent }) => count(sent, (one) => isFence(one) && one.status === "completed"),
  "COMMITs stopped by a fence": ({ sent }) => count(sent, (one) => isCommit(one) && one.errno === 1062),
  "lost COMMITs that succeeded": ({ journal, sent }) =>
    count(journal.blocks, (top) => {
      const member = sent.find(({ call }) => call?.levels[0] === top)
      const after = sent.filter(({ id, server }) => member !== undefined && server === member.server && id > member.id)
      const commit = after.find((one) => isCommit(one) && one.connection === member?.connection)
      return top.exit !== undefined && Exit.isSuccess(top.exit) && commit?.kills.length
    }),
  "ids resolved by their caller": ({ journal }) =>
    count(journal.resolutions.values(), (said) => said.some(({ _tag }) => _tag !== "Unknown")),
  "repeats of db.once": ({ journal }) =>
    count(journal.blocks, ({ exit, id, key }) => key && exit && Exit.isSuccess(exit) && exit.value !== id),
  "statements of held sessions": ({ sent }) => count(sent, ({ call }) => call?.session),
  streams: ({ sent }) => count(sent, ({ call }) => call?.stream),
  "hedges and failovers": ({ sent }) => count(sent, ({ call }) => call?.hedge === 2),
  "statements interrupted": ({ sent }) => count(sent, ({ call }) => call?.exit && Exit.isInterrupted(call.exit)),
  "KILLs that struck": kills(({ hit }) => hit !== undefined),
  "KILLs that came late": kills(
    ({ at, receivedAt }, { endedAt = Infinity }) => at < endedAt && endedAt < (receivedAt ?? 0)
  ),
  "KILLs lost": kills(
    ({ hit, receivedAt = Infinity, result }, one) =>
      result === "acknowledged" && hit === undefined && ranPast(one, receivedAt)
  ),
  "KILLs refused": kills(({ result }) => result === "refused"),
  "KILLs in doubt": kills(({ result }) => result === "doubt"),
  "wrong rows after a KILL": ({ sent }) =>
    count(sent, ({ call, status }) => status === "killed" && call?.trouble.onKill === "lie"),
  "replies lost": ({ sent }) =>
    count(
      sent,
      ({ call, status }) =>
        status === "completed" && (call?.trouble.drop === "reply" || call?.trouble.replyDelay === Infinity)
    ),
  "silences under a statement": outages("silence"),
  "restarts under a statement": outages("restart"),
  "logins to a server that was down": ({ logs }) =>
    count(logs.flat(), (event) => event._tag === "Command" && event.command === "connect" && event.connection === 0),
  "callers spared a silent server": ({ journal }) =>
    count(journal.calls.values(), ({ exit }) => {
      const error = errorOf(exit)
      return error instanceof SqlError && String(causeOf(error)).includes("has not answered for")
    }),
  "writes refused as read-only": ({ sent }) => count(sent, ({ errno }) => errno === 1290),
  "errors of writes that took effect": ({ sent }) =>
    count(sent, (one) => one.status === "failed" && one.applied === "yes"),
  "implicit commits that failed": ({ sent }) =>
    count(
      sent,
      ({ call, errno }) => call?.sql.text === "ddl" && call.levels[0] && call.trouble.outcome === "rolledBack" && errno
    ),
  "DDL left to finish": ({ sent }) =>
    count(sent, (one) => mustFinish(one) && ranPast(one, one.call?.endedAt ?? Infinity)),
  "reads that waited their turn in a round trip": ({ sent }) =>
    count(sent, (one) => isSharedRead(one) && (one.receivedAt ?? one.at) > one.at),
  "reads killed in a shared round trip": ({ sent }) =>
    count(sent, (one) => isSharedRead(one) && one.status === "killed"),
  "reads moved out of a round trip": ({ sent, sentBy }) =>
    count(sent, (one) => isSharedRead(one) && one.call !== undefined && sentBy(one.call).at(-1) !== one),
  "reads that shared a round trip in a transaction": ({ sent }) =>
    count(sent, (one) => isSharedRead(one) && Boolean(one.call?.levels.length)),
  "callers served out of turn": ({ scenario, sent }) =>
    scenario.callers.length > 0 ? 0 : count(sent.keys(), (index) => arrival(sent[index]) < arrival(sent[index - 1])),
  "shutdowns under a statement": ({ scenario: { shutdownAt }, sent }) =>
    Number(shutdownAt !== null && sent.some((one) => ranPast(one, shutdownAt))),
  "NotSent verdicts": verdicts("NotSent"),
  "NotApplied verdicts": verdicts("NotApplied"),
  "Completed verdicts": verdicts("Completed"),
  "Unknown verdicts": verdicts("Unknown"),
  "refused as busy": refusals("busy"),
  "refused as closed": refusals("closed"),
  "refused as overloaded": refusals("overloaded"),
  resets: commands("reset"),
  pings: commands("ping")
}
