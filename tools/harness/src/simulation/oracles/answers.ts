// P2, P5 and P9: an answer is its caller's own, and whole.
import type { FakeServer } from "@effect-fanout/core/testing"
import { Exit, Predicate } from "effect"
import type { Evidence } from "../evidence.js"
import type { Call, Journal } from "../journal.js"
import type { Row } from "../servers.js"

const rowsIn = (answer: unknown): ReadonlyArray<Row> =>
  Array.isArray(answer) ? answer : Predicate.hasProperty(answer, "rows") ? rowsIn(answer.rows) : []

/** The server said that it killed nothing. */
const isHarmless = ({ result }: FakeServer.Kill) => result === "refused" || result === "absent"

const checkRows = (journal: Journal, { id }: Call, rows: ReadonlyArray<Row>) => {
  const real = rows.filter(({ index }) => index !== "killed")
  journal.expect("P5", real.length === rows.length, `statement ${id} gave rows that came after its KILL`)
  const own = real.every((row, index) => row.id === id && row.index === index)
  journal.expect("P2", own, `statement ${id} gave rows that are not its own, in its order`)
}

export const answersAreTrue = ({ journal, logs, scenario, sentBy }: Evidence): void => {
  for (const event of logs.flat()) {
    if (event._tag === "Breach" && event.breach !== "unacknowledgedKill") {
      journal.expect("P2", false, `${event.sent} was sent on a connection that was ${event.breach}`)
    }
  }

  for (const call of journal.calls.values()) {
    const { exit, id, sql, stream, verdicts } = call
    const answers = [
      ...(exit !== undefined && Exit.isSuccess(exit) ? [exit.value] : []),
      ...verdicts.flatMap((verdict) => (verdict._tag === "Completed" ? [verdict.answer] : []))
    ]
    if (stream !== undefined) checkRows(journal, call, stream.got as Array<Row>)
    for (const answer of answers) {
      const rows = rowsIn(answer)
      checkRows(journal, call, rows)
      if (Predicate.hasProperty(answer, "insertId")) {
        journal.expect("P2", answer.insertId === id, `statement ${id} got the answer of ${answer.insertId}`)
      }
      if (sql.text !== "select") continue
      const whole = Math.min(sql.rows, stream?.take ?? Infinity)
      journal.expect("P9", rows.length === whole, `statement ${id} ended well with ${rows.length} rows of ${whole}`)
      if (stream !== undefined) continue
      journal.expect("P10", rows.length <= scenario.pool.maxRows, `statement ${id} buffered ${rows.length} rows`)
      // A transaction that loses its connection later has it killed, with this as its last statement.
      const isLater = ({ at, target }: FakeServer.Kill) => target === "connection" && at >= (call.endedAt ?? Infinity)
      const untouched = sentBy(call).some(
        ({ kills, status }) =>
          status === "completed" && kills.every((kill) => isHarmless(kill) || (call.levels.length > 0 && isLater(kill)))
      )
      journal.expect("P5", untouched, `the rows of statement ${id} were handed out after a KILL`)
    }
  }
}
