// P13: with a ledger, every transaction gets a true yes or no, and a key's work is done once.
import { OutcomeUnknown } from "@effect-fanout/core"
import { Array, Exit } from "effect"
import { type Evidence, isApplied, isCommit, type Sent } from "../evidence.js"
import { type Block, errorOf } from "../journal.js"
import { isWrite } from "./writes.js"

const membersOf = ({ sent }: Evidence, top: Block) => sent.filter(({ call }) => call?.levels[0] === top)

/** DDL, and a table without transactions, keep their changes whatever becomes of the ledger's row. */
const escapes = ({ call }: Sent) => call?.sql.text === "ddl" || call?.trouble.transactional === false

/** The row proves that the transaction committed, and not what a statement in it had done before it failed. */
const failedBeforeCommit = ({ sent }: Evidence, { server, status, transaction }: Sent) =>
  status === "failed" && sent.some((one) => isCommit(one) && one.server === server && one.transaction === transaction)

const rowIdIn = (transactionId: string) => transactionId.split(".").slice(1, 3).join("")

/** The writes that were to commit with the row of this id. There are none if the row was never sent. */
const writesOf = ({ sent }: Evidence, transactionId: string): ReadonlyArray<Sent> => {
  const row = sent.find(({ sql }) => sql.includes(`${rowIdIn(transactionId)}', 1,`))
  const together = (one: Sent) => one.server === row?.server && one.transaction === row.transaction
  return row?.transaction === undefined ? [] : sent.filter((one) => together(one) && one.call && isWrite(one.call))
}

export const ledgersAlwaysAnswer = (evidence: Evidence): void => {
  const { journal, scenario } = evidence
  const { faults, pool, shutdownAt } = scenario
  const takesNoFence = faults.outages.some(({ kind }) => kind === "readOnly" || kind === "switchover")
  if (!pool.ledger || takesNoFence || shutdownAt !== null) return
  for (const top of journal.blocks) {
    if (top.step._tag !== "transaction") continue
    const members = membersOf(evidence, top)
    if (members.length === 0 || members.some(escapes)) continue
    // The body's own error can be about a write to another database.
    const error = errorOf(top.exit)
    const own = error instanceof OutcomeUnknown && top.bodyError === undefined
    journal.expect("P13", !own, `transaction ${top.id} has a ledger row, and ended unknown`)
    for (const { call } of members.filter((one) => !failedBeforeCommit(evidence, one))) {
      const unknown = call !== undefined && isWrite(call) && call.verdicts.some(({ _tag }) => _tag === "Unknown")
      journal.expect("P13", !unknown, `write ${call?.id} has a ledger row, and is Unknown`)
    }
  }
  for (const { verdict, work } of [...journal.expiries.values()].flatMap(({ works }) => works)) {
    const whole = work.transactionId?.includes(".w.") === true
    journal.expect("P13", !whole || verdict?._tag !== "Unknown", "a COMMIT has a ledger row, and is Unknown")
  }
}

export const resolutionsAreTrue = (evidence: Evidence): void => {
  const { journal } = evidence
  const works = [...journal.expiries.values()].flatMap(({ works }) => works)
  for (const [id, resolved] of journal.resolutions) {
    const background = works.flatMap(({ verdict, work }) => (work.transactionId === id && verdict ? [verdict] : []))
    const said = new Set([...resolved, ...background].map(({ _tag }) => _tag))
    const row = rowIdIn(id)
    journal.expect("P13", !said.has("Completed") || !said.has("NotApplied"), `row ${row} got a yes and a no`)
    // A savepoint may have undone some of the writes.
    const writes = writesOf(evidence, id).filter((one) => !escapes(one))
    const kept = writes.filter(({ call }) => call?.levels.length === 1 && call.exit && Exit.isSuccess(call.exit))
    journal.expect("P13", !said.has("Completed") || kept.every(isApplied), `row ${row} is called Completed, and is not`)
    journal.expect(
      "P13",
      !said.has("NotApplied") || !writes.some(isApplied),
      `row ${row} is called NotApplied, and is not`
    )
  }
}

export const keysAreUsedOnce = (evidence: Evidence): void => {
  const { journal } = evidence
  const calls = journal.blocks.filter(({ key }) => key !== undefined)
  const byKey = Array.groupBy(calls, ({ key, step }) => `key ${key} of ${"on" in step && step.on}`)
  for (const [name, blocks] of Object.entries(byKey)) {
    const wrote = blocks.filter((block) => membersOf(evidence, block).some((one) => isApplied(one) && !escapes(one)))
    const results = blocks.flatMap(({ exit }) => (exit !== undefined && Exit.isSuccess(exit) ? [exit.value] : []))
    const firsts = new Set([...wrote.map(({ id }) => id), ...results])
    journal.expect("P13", firsts.size <= 1, `the work of ${name} was done by ${[...firsts].join(" and ")}`)
    const first = blocks.find(({ id }) => firsts.has(id))
    journal.expect("P13", firsts.size === 0 || first !== undefined, `${name} gave the result of another key`)
    const error = errorOf(first?.exit)
    journal.expect(
      "P13",
      error === undefined || error instanceof OutcomeUnknown,
      `${name} is taken by a call that failed`
    )
  }
}
