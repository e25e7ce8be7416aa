// Chooses how a KILL will find a link's thread, and no other.
//
// On a direct connection the thread's number is proof, together with the run of the server that gave it out. Behind a
// proxy that shares server connections it is not. There the link takes a named lock, which ties it to one thread.
import type { Driver } from "@effect-fanout/core/internal"
import { Effect } from "effect"
import { randomUUID } from "node:crypto"
import type { Victim } from "../kill/killConnection.js"
import { type Attempt, type KillConnections, userOf } from "../kill/killConnections.js"
import { lost } from "../wire/failure.js"
import { ask, type Peer } from "../wire/peer.js"
import type { Wire } from "../wire/wire.js"
import type { Host } from "./host.js"

/** How a KILL names the link's thread, or why none can. */
export type Proof = Victim | { readonly whyNot: string }

const refusesKill = { whyNot: "the host refuses KILL" }
const refusesLock = { whyNot: "a proxy shares the server's connections, and does not allow a KILL by a named lock" }

/** mysql2 compiles and keeps a parser for each list of column names, so none may hold the lock's. */
export const takeLock = (wire: Wire, lock: string): Effect.Effect<boolean, Driver.Failure> =>
  Effect.map(ask(wire, `SELECT GET_LOCK('${lock}', 0) AS locked`), (row) => Number(row?.[0]) === 1)

/** Sends a KILL QUERY to the link, which runs nothing yet. `undefined` if the server could not be reached. */
const tryKill = (killer: KillConnections, victim: Victim): Effect.Effect<boolean | undefined, Driver.Failure> =>
  Effect.flatMap(killer.kill(victim, "query", false), (result) =>
    // A KILL that is still on its way could hit the link's first statement.
    result === "doubt"
      ? Effect.fail(lost("ETIMEDOUT", "The kill connection did not answer."))
      : Effect.succeed(result === "unreachable" ? undefined : result === "acknowledged")
  )

export const findProof = (
  wire: Wire,
  peer: Peer | undefined,
  { kills, route }: Host,
  killer: KillConnections,
  required: boolean
): Effect.Effect<Proof, Driver.Failure> =>
  Effect.gen(function* () {
    if (peer === undefined) return { whyNot: "the host does not say which server and thread a connection has reached" }
    const victim = { server: peer.server, user: userOf(wire), thread: peer.thread, lock: undefined }
    if (!route.proxied) {
      const works = kills.byNumber ?? (required || peer.imitation ? yield* tryKill(killer, victim) : undefined)
      if (works !== undefined) kills.byNumber = works
      return works === false ? refusesKill : victim
    }
    // Vitess takes only a number, and would set a server connection aside for the lock.
    if (kills.byLock === false || peer.relays) return refusesLock
    const locked = { ...victim, lock: `fanout:${randomUUID()}` }
    const granted = yield* takeLock(wire, locked.lock)
    const works = granted && (kills.byLock ?? (yield* tryKill(killer, locked)))
    if (works !== undefined) kills.byLock = works
    if (works !== false) return locked
    if (granted) yield* ask(wire, `SELECT RELEASE_LOCK('${locked.lock}') AS released`)
    return refusesLock
  })

export const cannotCancel = (whyNot: string): Driver.Failure => ({
  ...lost(`CANNOT_CANCEL: cancel is true, but ${whyNot}`, "Statements cannot be cancelled on this host."),
  lasting: true
})

export const warnOfNoCancel = (host: Host, whyNot: string): Effect.Effect<void> =>
  host.warnOnce(
    "cancel",
    `Statements cannot be cancelled: ${whyNot}. One that is abandoned runs to its end on the server. ` +
      "Set statementTimeout to bound it, and cancel: false to silence this warning."
  )

/** A host that looks like a plain server is not probed, so its first KILL shows whether it takes them. */
export const learnFrom = (host: Host, attempt: Attempt): Effect.Effect<Driver.KillResult> => {
  const { kills } = host
  if (attempt === "acknowledged") kills.byNumber ??= true
  if (attempt !== "unsupported" && attempt !== "unreachable") return Effect.succeed(attempt)
  if (attempt === "unreachable" || host.route.proxied || kills.byNumber !== undefined) return Effect.succeed("refused")
  kills.byNumber = false
  return Effect.as(warnOfNoCancel(host, refusesKill.whyNot), "refused")
}
