// P7 and P8: a statement runs where it should, and a transaction is all or nothing.
import { OutcomeUnknown } from "@effect-fanout/core"
import { Exit } from "effect"
import { describe, type Evidence, isApplied, precedesCommit, ranPast, type Sent } from "../evidence.js"
import { type Block, borrowerOf, errorOf, type Timed } from "../journal.js"
import { isWrite } from "./writes.js"

const succeeded = ({ exit }: Timed) => exit !== undefined && Exit.isSuccess(exit)

export const connectionsAreClean = ({ journal, sent }: Evidence): void => {
  for (const statement of sent) {
    const { call, connection, id, isolation, receivedAt, schema, server, transaction } = statement
    if (call === undefined) continue
    const name = describe(statement)
    journal.expect("P8", server === (call.on === "second" ? 1 : 0), `${name} went to the wrong server`)
    // A fork can outlive the outermost transaction, and may then write anywhere.
    const outermost = call.place.around.find(({ step }) => step._tag === "transaction")
    const strays = isWrite(call) && outermost !== undefined && call.levels[0] !== outermost
    journal.expect("P8", !strays || !call.place.owners.includes(outermost), `${name} left the transaction around it`)
    if (receivedAt === undefined) continue
    journal.expect("P7", schema === (call.on === "tenant" ? "tenant" : "app"), `${name} ran in the schema ${schema}`)
    const fresh = call.leftBy === undefined || call.leftBy === borrowerOf(call)
    journal.expect("P7", fresh, `${name} found what borrower ${call.leftBy} left behind`)
    if (transaction === undefined) continue
    // A transaction has the number of the statement that opened it.
    const opener = sent.find((other) => other.server === server && other.id === transaction)
    const [top] = call.levels
    const byHand =
      transaction === id
        ? call.sql.text === "begin" || call.session !== undefined
        : call.session !== undefined && opener?.call?.session === call.session
    const stranger = sent.find(
      (other) =>
        other.server === server && other.transaction === transaction && other.call && other.call.levels[0] !== top
    )
    journal.expect(
      "P7",
      stranger === undefined && (top !== undefined || byHand),
      `${name} ran in another's transaction on connection ${connection}`
    )
    const wanted = top?.step._tag === "transaction" ? top.step.isolation : null
    journal.expect("P7", isolation?.toLowerCase() === (wanted ?? undefined), `${name} ran at the level ${isolation}`)
  }
}

const checkMembers = (evidence: Evidence, top: Block, members: ReadonlyArray<Sent>) => {
  const { journal } = evidence
  const ddl = members.find(({ call }) => call?.sql.text === "ddl")
  const first = members.find(({ status }) => status !== "skipped") ?? members[0]
  for (const statement of members) {
    const { call, id, receivedAt } = statement
    if (call === undefined) continue
    const name = `${describe(statement)} of transaction ${top.id}`
    const late = call.levels.some(({ endedAt = Infinity }) => statement.at > endedAt)
    journal.expect("P8", !late, `${name} was sent after its end`)
    journal.expect("P8", statement.connection === first?.connection, `${name} ran on another connection`)
    // After an implicit commit, each statement stands by itself.
    if (ddl !== undefined && id >= ddl.id) continue
    const inside = statement.transaction !== undefined && statement.transaction === first?.transaction
    journal.expect("P8", inside || receivedAt === undefined, `${name} ran outside it`)
    if (!isWrite(call)) continue

    if (succeeded(call) && call.levels.every(succeeded)) {
      journal.expect("P8", statement.applied === "yes", `${name} was lost, though all went well`)
    }
    if (!isApplied(statement) || ddl !== undefined || call.trouble.transactional === false) continue
    const failed = call.levels.find((level) => {
      const error = errorOf(level.exit)
      return error !== undefined && !(level === top && error instanceof OutcomeUnknown)
    })
    journal.expect("P8", failed === undefined, `${name} was applied, though level ${failed?.id} failed`)
    const abandoned = ranPast(statement, call.endedAt ?? Infinity) && !precedesCommit(statement, evidence)
    journal.expect("P8", !abandoned, `${name} was abandoned, and then committed`)
  }
}

export const transactionsAreWhole = (evidence: Evidence): void => {
  for (const top of evidence.journal.blocks) {
    if (top.step._tag !== "transaction") continue
    checkMembers(
      evidence,
      top,
      evidence.sent.filter(({ call }) => call?.levels[0] === top)
    )
  }
}
