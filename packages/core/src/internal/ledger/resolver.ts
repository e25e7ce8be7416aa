// Finds out whether a transaction committed.
//
// A read that finds no row proves nothing, since the COMMIT may still be on its way. So we insert a fence under the
// transaction's own id. The server lets only one of the two rows in, and the one that it holds is the answer.
import { Effect } from "effect"
import { backOff } from "../runtime/backOff.js"
import { race } from "../runtime/race.js"
import * as HostSql from "../host/sql.js"
import type { Fault } from "../outcome/errors.js"
import type { Proof } from "../outcome/writeRecord.js"
import type { Target } from "../routing/target.js"
import { type Ask, withConnection } from "../transaction/control.js"
import { identify, isHomeOf } from "./home.js"
import { isDeadlock, isDuplicate, lineageOf } from "./site.js"
import { ownId, statements } from "./table.js"
import { rowIdOf, type TransactionId } from "./transactionId.js"

/**
 * - `Elsewhere`: this server cannot say, but the next connection may reach one that can.
 * - `Later`: worth asking again, for as long as there is time.
 */
type Finding = Exclude<Proof, "NotSent"> | "Elsewhere" | "Later"

/** Milliseconds. The docs state the budget. */
const budget = 30_000
const limitOf = backOff(250, 4000)
const pauseOf = backOff(10, 250)

const lookUp = (ask: Ask, table: string, id: TransactionId): Effect.Effect<Finding | "Absent", Fault> =>
  Effect.map(ask(statements.read(table, [ownId, rowIdOf(id)])), ({ rows }) => {
    const own = rows.find(([key]) => key === ownId)
    const row = rows.find(([key]) => key !== ownId)
    if (row?.[1] === "1") return "Applied"
    if (own === undefined || lineageOf(own) !== id.lineage) return "Elsewhere"
    // Its own row may have been pruned, and a fence made after that says nothing.
    if (id.time <= Number(own[2])) return "Unknown"
    return row === undefined ? "Absent" : id.whole ? "NotApplied" : "Unknown"
  })

const kindOf = (fault: Fault): string => (fault._tag === "SqlError" ? HostSql.kindOf(fault) : fault._tag)

const examine = (ask: Ask, table: string, id: TransactionId): Effect.Effect<Finding, Fault> =>
  Effect.gen(function* () {
    const found = yield* lookUp(ask, table, id)
    if (found !== "Absent") return found
    // On any other server, the fence would not stand in the way of the COMMIT.
    const server = yield* identify(ask)
    if (!(yield* isHomeOf(ask, server, id))) return "Elsewhere"
    const refusal = yield* Effect.match(ask(statements.fence(table, rowIdOf(id))), {
      onFailure: (fault) => (isDuplicate(fault) ? undefined : fault),
      onSuccess: () => undefined
    })
    if (refusal !== undefined && kindOf(refusal) === "readOnly" && !server.inGroup) return "Elsewhere"
    if (refusal !== undefined) return yield* Effect.fail(refusal)
    const fenced = yield* lookUp(ask, table, id)
    return fenced === "Absent" ? "Later" : fenced
  }).pipe(
    Effect.catchIf(
      (fault) => isDeadlock(fault) || /^unknown(Table|Database)$/.test(kindOf(fault)),
      (fault) => Effect.succeed<Finding>(isDeadlock(fault) ? "Later" : "Elsewhere")
    )
  )

/** `limit` gives up on a connection that has gone silent. */
const attempt = (target: Target, table: string, id: TransactionId, limit: Effect.Effect<void>) =>
  withConnection(target, (ask, connection) =>
    Effect.map(race(examine(ask, table, id), Effect.as(limit, "Later" as const)), (finding) => {
      if (finding === "Elsewhere") connection.close()
      if (finding === "Applied") target.pool.acknowledge?.()
      return finding
    })
  )

/** Behind a balancer, each new connection is another chance to reach the right server. */
const persist = <E>(next: (tries: number) => Effect.Effect<Finding, E>, chances: number): Effect.Effect<Proof, E> =>
  Effect.gen(function* () {
    for (let tries = 0; ; tries++) {
      const finding = yield* next(tries)
      if (finding !== "Later" && finding !== "Elsewhere") return finding
      if (finding === "Elsewhere" && --chances === 0) return "Unknown"
      if (finding === "Later") yield* Effect.sleep(pauseOf(tries))
    }
  })

const isHopeless = (fault: Fault): boolean =>
  fault._tag === "Rejected" ? fault.reason === "closed" && fault.retryable !== true : kindOf(fault) === "accessDenied"

/** For a COMMIT whose reply was lost. It outlasts a restart or an election, up to the budget. */
export const resolveWithinBudget = (target: Target, table: string, id: TransactionId): Effect.Effect<Proof> => {
  const next = (tries: number) =>
    Effect.catchAll(attempt(target, table, id, Effect.sleep(limitOf(tries))), (fault) =>
      Effect.succeed<Finding>(isHopeless(fault) ? "Unknown" : "Later")
    )
  return race(persist(next, 16), Effect.as(Effect.sleep(budget), "Unknown" as const))
}

/** For a caller who asks. A server that cannot be reached is an error, since asking again may help. */
export const resolveNow = (target: Target, table: string, id: TransactionId): Effect.Effect<Proof, Fault> =>
  persist(() => attempt(target, table, id, Effect.never), 4)
