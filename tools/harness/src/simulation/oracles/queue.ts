// P10, for the queue and for a server's health: nobody starves, and nobody is turned away without a cause.
import { Rejected, SqlError } from "@effect-fanout/core"
import { Exit } from "effect"
import { kindOf } from "../../edition.js"
import { workOf } from "../crowd.js"
import type { Evidence } from "../evidence.js"
import { errorOf } from "../journal.js"
import type { Scenario } from "../scenario.js"

/** The pool may leave connections idle for this long beside callers that it takes to be hopeless. */
const secondChance = 100

const hasSoundNetwork = ({ faults: { connects, kills, outages, upkeep } }: Scenario) =>
  connects.length + kills.length + outages.length + upkeep.length === 0

export const nobodyStarves = ({ journal, scenario }: Evidence): void => {
  const { callers, crowd, pool, shutdownAt } = scenario
  const alone = callers.length === 0 && shutdownAt === null && hasSoundNetwork(scenario)
  if (crowd === null || !alone || pool.maxWaiting < 100) return
  // Cancelling a statement takes up to one repeat of its KILL, and no crowd's statement is shorter than that.
  const longest = 2 * workOf(crowd) + secondChance
  for (const { endedAt = Infinity, exit, id, startedAt = 0, step } of journal.blocks) {
    if (step._tag !== "fanout" || step.within !== null) continue
    const served = exit !== undefined && Exit.isSuccess(exit)
    const waited = endedAt - startedAt
    const cutOff = exit !== undefined && Exit.isInterrupted(exit)
    journal.expect("P10", (served || cutOff) && waited <= longest, `fan-out ${id} was not served in ${waited} ms`)
  }
}

/** A second of overload includes the time that the pool takes to notice it. */
const leastGoodput = 0.8

export const overloadIsServed = ({ journal, scenario }: Evidence): void => {
  const { crowd, pool } = scenario
  if (crowd === null || crowd.rounds < 100 || !hasSoundNetwork(scenario)) return
  const capacity = (crowd.rounds * crowd.every * pool.maxConnections) / (workOf(crowd) / crowd.rounds)
  const served = journal.blocks.filter(
    ({ exit, step }) => step._tag === "fanout" && exit && Exit.isSuccess(exit)
  ).length
  journal.expect("P10", served >= leastGoodput * capacity, `a pool with room for ${capacity} fan-outs served ${served}`)
}

export const refusalsHaveCauses = ({ journal, scenario }: Evidence): void => {
  const { faults, pool, shutdownAt } = scenario
  const mayBeOverloaded = pool.maxWaiting < 100 || pool.rejectWhenOverloaded
  const mayBeDown = !hasSoundNetwork(scenario) || shutdownAt !== null
  const mayBeReadOnly = faults.outages.some(({ kind }) => kind === "readOnly" || kind === "switchover")
  for (const { exit, id } of [...journal.calls.values(), ...journal.blocks]) {
    const error = errorOf(exit)
    if (error instanceof Rejected && error.reason === "overloaded" && error.detail === undefined) {
      journal.expect("P10", mayBeOverloaded, `${id} was refused as overloaded, which nobody asked for`)
    }
    if (!(error instanceof SqlError)) continue
    // Slow statements and lost replies say nothing about the server.
    journal.expect(
      "P10",
      mayBeDown || kindOf(error) !== "connectionFailed",
      `${id} was told that a live server is down`
    )
    journal.expect("P10", mayBeReadOnly || kindOf(error) !== "readOnly", `${id} was told that a primary is read-only`)
  }
}

/** A connection that was left on a demoted primary fails one write at most, outside a transaction or a session. */
export const demotedServersAreLeft = ({ journal, scenario, sent }: Evidence): void => {
  if (scenario.faults.outages.some(({ kind }) => kind === "readOnly")) return
  const told = sent.filter(({ call, errno }) => errno === 1290 && call?.session === undefined && !call?.levels.length)
  for (const { connection, id, server } of told.filter(({ call }) => call !== undefined)) {
    const later = sent.find((other) => other.server === server && other.connection === connection && other.id > id)
    journal.expect("P7", later === undefined, `connection ${connection} was used after it proved read-only`)
  }
}

/** The pool knows that its server is away by this many milliseconds after the first login that got nowhere. */
const noticing = 1000
/** Those that fail before the pool backs off, and those that probe in an outage of a second and a half. */
const mostFailedLogins = 20

export const deadServersAreSpared = ({ journal, logs, scenario }: Evidence): void => {
  const { callers, crowd, faults } = scenario
  const [outage, ...others] = faults.outages
  const alone = others.length === 0 && hasSoundNetwork({ ...scenario, faults: { ...faults, outages: [] } })
  if (!alone || crowd === null || callers.length > 0 || outage === undefined) return
  const logins = logs.flat().filter((one) => one._tag === "Command" && one.command === "connect")
  const failed = logins.filter(({ connection }) => connection === 0)
  journal.expect("P10", failed.length <= mostFailedLogins, `a dead server got ${failed.length} logins`)
  // A login that outwaits a silence succeeds in the end, and still shows that the server was away.
  const knownAt = (logins.find(({ at }) => at >= outage.at)?.at ?? Infinity) + noticing
  for (const { endedAt, id, startedAt = 0, step } of journal.blocks) {
    if (step._tag !== "fanout" || startedAt < knownAt || startedAt >= outage.at + outage.lasts) continue
    journal.expect("P10", endedAt === startedAt, `fan-out ${id} waited for a server that was known to be away`)
  }
}
