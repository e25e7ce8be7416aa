// LAST_INSERT_ID() outlasts the borrower that set it, and no tracker reports it. It is too common to reset the session
// for, so it is cleared in the round trip of the next statement that could read it.
import { type Driver, textRequest } from "@effect-fanout/core/internal"
import { constVoid } from "effect/Function"
import type { Outgoing } from "./exchange.js"

const queryInterrupted = 1317

export class InsertIdGuard {
  private setBy: "nobody" | "thisBorrower" | "anEarlierOne" = "nobody"
  private holdsOn = false

  private readonly clear: Outgoing = {
    request: textRequest("DO LAST_INSERT_ID(0)"),
    done: constVoid,
    onAnswer: (reply) => {
      if (reply._tag === "Failure" && reply.errno === queryInterrupted) this.setBy = "anEarlierOne"
    }
  }

  newBorrower(holdsOn: boolean): void {
    this.holdsOn = holdsOn
    if (this.setBy === "thisBorrower") this.setBy = "anEarlierOne"
  }

  /** The statements to send in place of these. */
  guard(statements: ReadonlyArray<Outgoing>): ReadonlyArray<Outgoing> {
    if (this.setBy !== "anEarlierOne") return statements
    const mayRead = ({ request: { facts } }: Outgoing) => facts.readsLastResult || facts.mayLeaveState
    if (!this.holdsOn && !statements.some(mayRead)) return statements
    this.setBy = "nobody"
    return [this.clear, ...statements]
  }

  note({ facts }: Driver.Request, reply: Driver.Reply): void {
    const isSet = reply._tag === "Result" ? reply.insertId !== 0 || facts.returnsChangedRows : facts.mayChangeData
    if (isSet && this.setBy === "nobody") this.setBy = "thisBorrower"
  }
}
