// Lends a connection only if its server has reached a position. It waits for that on the connection itself.
import { Effect } from "effect"
import { Rejected } from "../../Errors.js"
import { statementError } from "../outcome/errors.js"
import type { Lender } from "../pool/lender.js"
import type { PooledConnection, PoolWaiter } from "../pool/pooledConnection.js"
import { tend } from "../pool/upkeep.js"
import type { Gtids } from "./gtids.js"
import { Relay } from "./relay.js"
import type { Server } from "./server.js"

export interface Condition {
  /** Unset when only what the primary has will do. */
  readonly gtids: Gtids | undefined
  /** How long to wait for the server to catch up, in milliseconds. */
  readonly wait: number
  /** Another process may have followed a failover before us, so the primary must say that it still is one. */
  readonly confirmsRole: boolean
}

/** How often a read looks for the primary again, after a server has said that it is no longer that. */
const mostDoubts = 2

const behind = ({ name }: Server): Rejected =>
  new Rejected({
    reason: "stale",
    message: `The server ${JSON.stringify(name)} has not reached the position. A failover may have lost its last writes.`,
    retryable: true
  })

/** It serves one attempt at one read. */
export class Gate implements Lender {
  readonly pooled = true
  /** Set once a server was found to be behind. */
  refusal: Rejected | undefined
  private readonly relays = new Map<PoolWaiter, Relay>()
  private doubts = 0

  constructor(
    private readonly inner: Lender,
    private readonly servers: ReadonlyArray<Server>,
    private readonly condition: Condition
  ) {}

  get connecting(): boolean {
    return this.inner.connecting
  }

  get stats(): Lender["stats"] {
    return this.inner.stats
  }

  get health(): Lender["health"] {
    return this.inner.health
  }

  get check(): Lender["check"] {
    return this.inner.check
  }

  recycle(): void {
    this.inner.recycle()
  }

  request(waiter: PoolWaiter): void {
    const { relays } = this
    const relay: Relay = new Relay(
      waiter,
      {
        granted: (connection) => this.admit(waiter, relay, connection),
        refused: (error) => relays.delete(waiter) && waiter.refuse(error),
        evict: (error) => (relays.delete(waiter) ? waiter.refuse(error) : waiter.evict(error))
      },
      // The replicas have had their turn, so none of them may stand in for a missing primary.
      true
    )
    relays.set(waiter, relay)
    this.inner.request(relay)
  }

  withdraw(waiter: PoolWaiter): void {
    const relay = this.relays.get(waiter)
    this.relays.delete(waiter)
    if (relay !== undefined) this.inner.withdraw(relay)
  }

  release(connection: PooledConnection): void {
    this.inner.release(connection)
  }

  private admit(waiter: PoolWaiter, relay: Relay, connection: PooledConnection): void {
    const { condition, relays } = this
    const { gtids } = condition
    const { link } = connection
    const server = this.servers.find(({ pool }) => pool === connection.home) as Server
    // In a multi-primary group, the writes may have been made on another member.
    const known = gtids === undefined ? server.role?.multiPrimaryGroup === undefined : server.has(gtids)
    const asksRole = known && condition.confirmsRole
    if (known && !asksRole && (gtids === undefined || server.owns(link))) {
      relays.delete(waiter)
      return waiter.grant(connection)
    }
    const { background } = server.pool
    // Half of the caller's time is left for the primary.
    const wait = Math.floor(Math.min(condition.wait, waiter.timeLeft / 2))
    let reached = false
    const commands = link.clusterCommands
    const question =
      commands && (asksRole ? Effect.map(commands.role, ({ writable }) => writable) : commands.reach(gtids ?? [], wait))
    const ask = Effect.map(question ?? Effect.succeed(false), (answer) => {
      reached = answer
    })
    // A member of a group may answer only once the group has noticed the loss of another.
    tend(background, connection, ask, wait + background.settings.connectTimeout, (failure) => {
      const wanted = relays.get(waiter) === relay && relays.delete(waiter)
      if (reached && gtids !== undefined && server.owns(link)) server.learn(gtids)
      if (wanted && reached && failure === undefined) return waiter.grant(connection)
      const isDemoted = asksRole && !reached && failure === undefined
      if (isDemoted) server.doubt()
      this.release(connection)
      if (!wanted) return
      if (isDemoted && ++this.doubts <= mostDoubts) return this.request(waiter)
      const lost = failure !== undefined && failure.fate !== "answered"
      waiter.refuse(lost ? statementError(failure, true) : (this.refusal = behind(server)))
    })
  }
}
