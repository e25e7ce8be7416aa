import { Rejected } from "@effect-fanout/core"
import { unknownOption } from "@effect-fanout/core/internal"
import { Either } from "effect"

export type Checked<A> = Either.Either<A, Rejected>

/** Refuses the configuration. The message never quotes a value, which could be a misplaced password. */
export const invalid = (problem: string): Rejected =>
  new Rejected({ reason: "invalid", message: `Invalid MySQL configuration: ${problem}.` })

export const check = (holds: boolean, problem: string): Checked<void> =>
  holds ? Either.void : Either.left(invalid(problem))

/** Refuses an option that is not among `known`, and names the likely one. */
export const checkNames = (owner: string, options: object, known: object): Checked<void> => {
  const refusal = unknownOption(owner, options, known)
  return refusal === undefined ? Either.void : Either.left(refusal)
}
