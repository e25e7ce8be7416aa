// No tracker reports LAST_INSERT_ID(), nor a user variable that a trigger or a view has set. Any write could leave them,
// which is too common to reset the session for. So they are cleared ahead of a statement that could read them.
import { type Driver, textRequest } from "@effect-fanout/core/internal"
import { constVoid } from "effect/Function"
import type { Outgoing } from "./exchange.js"

const queryInterrupted = 1317

type SetBy = "nobody" | "thisBorrower" | "anEarlierOne"

const mayReadInsertId = ({ request: { facts } }: Outgoing): boolean => facts.readsLastResult || facts.mayLeaveState
const namesVariable = ({ request: { facts } }: Outgoing): boolean => facts.variables.length > 0

export class Leftovers {
  private insertId: SetBy = "nobody"
  private variables: SetBy = "nobody"
  private holdsOn = false
  private clearing: Driver.Request | undefined

  /** Without `ownsVariables`, a proxy or the server's `init_connect` has a say in them, and they are left alone. */
  constructor(private readonly ownsVariables: boolean) {}

  newBorrower(holdsOn: boolean): void {
    this.holdsOn = holdsOn
    if (this.insertId === "thisBorrower") this.insertId = "anEarlierOne"
    if (this.variables === "thisBorrower") this.variables = "anEarlierOne"
  }

  /** The statement to send before these, if they need one. */
  clearingFor(statements: ReadonlyArray<Outgoing>): Outgoing | undefined {
    const { insertId, variables } = this
    const clearsId = insertId === "anEarlierOne" && (this.holdsOn || statements.some(mayReadInsertId))
    const clearsVariables = variables === "anEarlierOne" && this.ownsVariables && statements.some(namesVariable)
    if (!clearsId && !clearsVariables) return undefined

    const names = clearsVariables ? statements.flatMap(({ request }) => request.facts.variables) : []
    if (clearsId) this.insertId = "nobody"
    if (clearsVariables) this.variables = "nobody"
    const steps = [
      ...(clearsId ? ["LAST_INSERT_ID(0)"] : []),
      ...Array.from(new Set(names), (name) => `${name} := NULL`)
    ]
    return {
      request: (this.clearing = textRequest(`DO ${steps.join(", ")}`)),
      done: constVoid,
      onAnswer: (reply) => {
        if (reply._tag === "Failure" && reply.errno === queryInterrupted) Object.assign(this, { insertId, variables })
      }
    }
  }

  note(request: Driver.Request, reply: Driver.Reply): void {
    if (request === this.clearing) return
    const { facts } = request
    const isSet = reply._tag === "Result" ? reply.insertId !== 0 || facts.returnsChangedRows : facts.mayChangeData
    if (isSet && this.insertId === "nobody") this.insertId = "thisBorrower"
    // From here on, a variable may be the borrower's own.
    if (facts.looksLikeRead || facts.isRowChange || facts.mayLeaveState) this.variables = "thisBorrower"
  }
}
