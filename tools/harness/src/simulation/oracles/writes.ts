// P6: nothing false is said about a write.
import { Database, OutcomeUnknown, Rejected, SqlError, type Verdict } from "@effect-fanout/core"
import { Exit } from "effect"
import { type Evidence, isApplied, isSharedRead, type Sent } from "../evidence.js"
import { type Block, type Call, errorOf } from "../journal.js"
import type { Trouble } from "../scenario.js"

export const isWrite = ({ sql }: Call): boolean => sql.text === "insert" || sql.text === "ddl"

/** A held session that opened a transaction by hand decides for itself what becomes of its writes. */
const byHand = (statement: Sent) => statement.call?.session !== undefined && statement.transaction !== undefined

const rollsBack = ({ error, outcome }: Trouble) => error === 1213 || outcome === "rolledBack"

/** Whether the client surely had the reply to a ROLLBACK, whose warning tells of a table without transactions. */
const heardRollback = ({ server, transaction }: Sent, { scenario: { faults, shutdownAt }, sent }: Evidence) =>
  faults.controls.length + faults.outages.length === 0 &&
  shutdownAt === null &&
  sent.some((one) => one.server === server && one.transaction === transaction && one.sql === "ROLLBACK")

/**
 * The limit of P6, for a table without transactions. The server's own rollback leaves no warning for ours. A closed
 * connection counts as a rollback in a transaction that has failed or has a ledger.
 */
const beyondProof = (statement: Sent, evidence: Evidence) => {
  const { call } = statement
  const top = call?.trouble.transactional === false ? call.levels[0] : undefined
  if (top === undefined) return false
  const trustsClose = evidence.scenario.pool.ledger || errorOf(top.exit) !== undefined
  if (trustsClose && !heardRollback(statement, evidence)) return true
  return evidence.sent.some((one) => one.call?.levels[0] === top && rollsBack(one.call.trouble))
}

const isTrue = (call: Call, verdict: Verdict<unknown>, sent: ReadonlyArray<Sent>) => {
  switch (verdict._tag) {
    case "NotSent":
      return sent.every(isSharedRead)
    case "NotApplied":
      return !sent.some(isApplied)
    case "Completed":
      return sent.some((one) => !isWrite(call) || one.applied === "yes" || byHand(one))
    case "Unknown":
      return true
  }
}

/** What a call's own exit says. In a transaction that is for the transaction to say. */
const impliedBy = ({ exit, levels, sql, trouble }: Call): Verdict<unknown>["_tag"] => {
  const error = errorOf(exit)
  if (error instanceof Rejected) return "NotSent"
  if (exit === undefined || levels.length > 0 || error instanceof OutcomeUnknown) return "Unknown"
  if (Exit.isSuccess(exit)) return "Completed"
  if (!(error instanceof SqlError)) return "Unknown"
  // Unless it was declared atomic, a write may keep what it had done before the server's own error.
  const keeps = trouble.transactional === false || error.errno === 1030
  const partly = keeps && error.errno !== undefined && sql.via !== "atomic"
  return partly && !error.retryable ? "Unknown" : "NotApplied"
}

export const verdictsAreTrue = (evidence: Evidence): void => {
  const { journal, sentBy } = evidence
  for (const call of journal.calls.values()) {
    const sent = sentBy(call)
    journal.expect(
      "P6",
      sent.slice(0, -1).every(isSharedRead) && sent.length <= 2,
      `statement ${call.id} was sent ${sent.length} times`
    )
    if (sent.some((one) => beyondProof(one, evidence))) continue
    const fate = sent.map(({ applied, status }) => `${status}, applied: ${applied}`).join() || "not sent"
    for (const verdict of [{ _tag: impliedBy(call) } as Verdict, ...call.verdicts]) {
      journal.expect(
        "P6",
        isTrue(call, verdict, sent),
        `statement ${call.id} is called ${verdict._tag}, but was ${fate}`
      )
    }
  }
}

const appliedIn = (evidence: Evidence, block: Block) =>
  evidence.sent.flatMap((one) =>
    isApplied(one) && !beyondProof(one, evidence) && one.call?.place.owners.includes(block) ? [one.call] : []
  )

export const deadlinesTellOfWrites = (evidence: Evidence): void => {
  const { journal } = evidence
  for (const { block, error, works } of journal.expiries.values()) {
    // In `settled`, each branch has an error of its own.
    if (block.step._tag === "fanout" && block.step.mode === "settled") continue
    const applied = appliedIn(evidence, block)
    const name = `${block.step._tag} ${block.id}`
    const open = works.filter(({ verdict }) => verdict?._tag === "Completed" || verdict?._tag === "Unknown")
    const admitted = open.filter(({ work }) => work.writes).length + error.omitted
    journal.expect("P6", admitted >= applied.length, `${name} admits ${admitted} writes of ${applied.length} applied`)
    journal.expect("P6", !error.retryable || applied.length === 0, `${name} calls itself retryable after a write`)
    for (const { id } of applied.filter(({ named }) => named)) {
      const listed = works.some(({ work }) => work.branch?.endsWith(`b${id}`))
      journal.expect("P6", listed, `${name} does not tell of write ${id}`)
    }
  }
}

/** A fan-out or a transaction that may be run again has applied nothing. */
export const retriesAreSafe = (evidence: Evidence): void => {
  const { journal } = evidence
  for (const block of journal.blocks) {
    const { exit, id, step } = block
    if ((step._tag !== "fanout" && step._tag !== "transaction") || !Database.isRetryable(errorOf(exit))) continue
    const applied = appliedIn(evidence, block).filter(({ levels: [top], trouble }) => {
      if (top === undefined) return step._tag === "fanout"
      // A transaction around the block commits later or not at all, and one on MyISAM tables is no transaction.
      return (
        (top === block || top.place.around.includes(block)) &&
        trouble.transactional !== false &&
        (step._tag === "fanout" || top === block)
      )
    })
    journal.expect("P6", applied.length === 0, `${step._tag} ${id} is retryable, but applied ${applied[0]?.id}`)
  }
}
