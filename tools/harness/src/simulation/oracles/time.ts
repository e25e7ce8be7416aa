// P1 and P11: deadlines hold, and all waiting is done on the Clock.
import { DeadlineExceeded } from "@effect-fanout/core"
import { Exit } from "effect"
import { describe, type Evidence, isCommit } from "../evidence.js"
import { type Block, errorOf } from "../journal.js"
import { dueAt } from "../program.js"

const isPartial = ({ step }: Block) => step._tag === "optional" || (step._tag === "fanout" && step.mode === "settled")

const isBeingStopped = ({ endedAt = Infinity, excusedUntil, exit }: Block, at: number) =>
  exit !== undefined && Exit.isFailure(exit) && endedAt >= at && (endedAt === at || endedAt === excusedUntil)

/** A fork is held back until the deadline that it was made under has run its finalizers. */
const heldUntil = ({ place: { around } }: Block): number => {
  const outside = around.filter((_, index) => around.slice(index).some(({ step }) => step._tag === "fork"))
  return Math.max(0, ...outside.map(({ dueAt, excusedUntil = 0 }) => (dueAt === undefined ? 0 : excusedUntil)))
}

export const oneDeadline = ({ journal, sent }: Evidence): void => {
  for (const block of journal.blocks) {
    const { dueAt, endedAt, excusedUntil = 0, id, startedAt, step } = block
    if (dueAt === undefined || startedAt === undefined) continue
    const onTime = (endedAt ?? Infinity) <= Math.max(Math.ceil(dueAt), excusedUntil, heldUntil(block))
    journal.expect(
      isPartial(block) ? "P9" : "P1",
      onTime,
      `${step._tag} ${id} was due at ${dueAt}, and ended at ${endedAt}`
    )
  }

  for (const { at, block } of journal.expiries.values()) {
    // Partial work in a fan-out that has already failed has no time left to keep in reserve.
    const doomed = isPartial(block) && block.place.around.some((around) => isBeingStopped(around, at))
    journal.expect(
      "P1",
      doomed || at >= (block.soonestAt ?? Infinity),
      `${block.step._tag} ${block.id} expired early, at ${at}`
    )
  }

  for (const statement of sent) {
    // A COMMIT is under the deadlines of the transaction that it ends.
    const member = sent.find(
      (other) =>
        other.server === statement.server && other.transaction === statement.transaction && other.call?.levels[0]
    )
    const place =
      isCommit(statement) && statement.transaction !== undefined
        ? member?.call?.levels[0]?.place
        : statement.call?.place
    const due = place === undefined ? Infinity : dueAt(place)
    journal.expect(
      "P1",
      statement.at < due,
      `${describe(statement)} was sent at ${statement.at}, and was due at ${due}`
    )
  }

  for (const { endedAt = 0, exit, id, named, place, stream } of journal.calls.values()) {
    // A fan-out holds its answers until it ends, and a stream's consumer takes time of its own.
    if (named || stream !== undefined || exit === undefined) continue
    const error = errorOf(exit)
    const told = Exit.isSuccess(exit) || (error !== undefined && !(error instanceof DeadlineExceeded))
    journal.expect("P1", !told || endedAt < dueAt(place), `statement ${id} was answered after its deadline`)
  }
}

/** Whatever wakes up has a cause in the program or in the log, so polling shows as an excess. */
export const noPolling = ({ journal, logs, wakeUps }: Evidence): void => {
  const chunks = [...journal.calls.values()].reduce((sum, { stream }) => sum + (stream?.got.length ?? 0), 0)
  const causes = journal.nextId() + logs.flat().length + chunks
  journal.expect("P11", wakeUps <= 3 * causes + 10, `${wakeUps} timers fired for ${causes} events`)
}
