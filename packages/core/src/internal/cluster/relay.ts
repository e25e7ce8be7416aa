// Waits at a pool in another waiter's place, so that a cluster hears the answer first.
import type { Rejected } from "../../Errors.js"
import type { LinkedQueue } from "../runtime/linkedQueue.js"
import type { Party, PartyOwner } from "../pool/policy/party.js"
import type { PooledConnection, PoolWaiter } from "../pool/pooledConnection.js"
import type { Activity, CallerGroup, Refusal } from "../pool/waiter.js"

export interface RelayListener {
  granted(connection: PooledConnection): void
  refused(error: Refusal): void
  evict(error: Rejected): void
}

export class Relay implements PoolWaiter {
  queue: LinkedQueue<PoolWaiter> | undefined
  previous: PoolWaiter | undefined
  next: PoolWaiter | undefined
  party: Party | undefined
  queuedAt = 0
  overtaken = 0
  requeued = false
  abandoned = false
  readonly schema: string | undefined
  readonly optional: boolean
  readonly group: CallerGroup | undefined
  readonly fiber: object

  constructor(
    private readonly waiter: PoolWaiter,
    private readonly listener: RelayListener,
    private readonly onlyPrimary = false
  ) {
    this.schema = waiter.schema
    this.optional = waiter.optional
    this.group = waiter.group
    this.fiber = waiter.fiber
  }

  get tenant(): string | undefined {
    return this.waiter.tenant
  }

  get partyOwner(): PartyOwner | undefined {
    return this.waiter.partyOwner
  }

  get timeLeft(): number {
    return this.waiter.timeLeft
  }

  get activity(): Activity {
    return this.waiter.activity
  }

  get needsPrimary(): boolean {
    return this.onlyPrimary || this.waiter.needsPrimary
  }

  grant(connection: PooledConnection): void {
    this.listener.granted(connection)
  }

  refuse(error: Refusal): void {
    this.listener.refused(error)
  }

  evict(error: Rejected): void {
    this.listener.evict(error)
  }

  crowd(): void {
    this.waiter.crowd()
  }
}
