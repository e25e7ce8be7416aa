// How a cluster narrows a replica set's choice of members.
import type { Effect } from "effect"
import type { Rejected } from "../../Errors.js"
import type { Lender } from "../pool/lender.js"
import type { Target } from "../routing/target.js"
import type { Member } from "./member.js"
import type { Status } from "./options.js"

/** The members that may answer one read. */
export interface Route {
  /** A lower rank is asked first, and a member without one is not asked. */
  readonly rank: (member: Member) => number | undefined
  /** Asked when no member can answer, and never as a hedge. */
  readonly lastResort: Member
  /** Runs one attempt, with `target` or with one that first checks the member's server. */
  readonly through: <A, E, R>(
    member: Member,
    target: Target,
    use: (target: Target) => Effect.Effect<A, E, R>
  ) => Effect.Effect<A, E | Rejected, R>
}

export interface Router {
  readonly primary: Lender
  readonly status: ReadonlyArray<Status>
  route(after: string | undefined): Effect.Effect<Route, Rejected>
}
