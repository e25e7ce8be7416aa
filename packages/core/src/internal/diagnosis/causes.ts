// Turns what the pool and the server show into a diagnosis.
import type { Diagnosis, RowLock, Unknown } from "../../Diagnosis.js"
import type { PooledConnection } from "../pool/pooledConnection.js"
import { holderOf, holdersOf, holdings } from "./holders.js"

const unknown = (reason: Unknown["reason"], message: string): Unknown => ({ _tag: "Unknown", reason, message })

export const notRunning: Unknown = unknown("notRunning", "It ended before the server could be asked about it.")
export const silent: Unknown = unknown("silent", "The server did not answer the statement, and no look could tell why.")
const connecting = unknown("connecting", "It waited for a connection that was being opened or checked.")

/** A pool at one moment, as those who wait for it see it. */
export interface Queue {
  readonly at: number
  readonly diagnosis: Diagnosis
  /** When the oldest login that is under way began. */
  readonly openingSince: number | undefined
}

const queues = new WeakMap<object, Queue>()

/** As in a cluster without a primary. */
const noPool: Queue = { at: 0, diagnosis: connecting, openingSince: 0 }

/** Thousands of deadlines can pass in one millisecond, so those share one answer. */
export const queueOf = (connections: ReadonlySet<PooledConnection> | undefined, now: number): Queue => {
  if (connections === undefined) return noPool
  const known = queues.get(connections)
  if (known !== undefined && now - known.at < 1) return known
  const all = [...connections]
  const holders = holdersOf(all, now)
  const openingSince = all.find(({ state }) => state === "Opening")?.openedAt
  const isChecking = all.some(({ state }) => state === "Pinging" || state === "Switching")
  const isBusy = holders.length > 0 && openingSince === undefined && !isChecking
  const queue: Queue = { at: now, diagnosis: isBusy ? { _tag: "PoolBusy", holders } : connecting, openingSince }
  queues.set(connections, queue)
  return queue
}

/** It waits for another statement on the same connection. */
export const behind = (connection: PooledConnection, now: number): Diagnosis => ({
  _tag: "PoolBusy",
  holders: holdersOf([connection], now)
})

/** Adds what we know of a blocker in the waiter's own pool, if it has had its connection since the waiter's deadline. */
export const withOwnBlocker = (lock: RowLock, waiter: PooledConnection, deadline: number): RowLock => {
  const { blocker } = lock
  const ours = [...waiter.home.connections.all].find(
    ({ closed, link }) => !closed && link.id === blocker?.connection && link.serverId === waiter.link.serverId
  )
  const holder = ours && (holdings.get(ours)?.since ?? Infinity) <= deadline ? holderOf(ours, deadline) : undefined
  return blocker && holder ? { ...lock, blocker: { ...blocker, statement: holder.statement, span: holder.span } } : lock
}
