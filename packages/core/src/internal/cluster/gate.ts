// Lends a connection only if its server has reached a position. It waits for that on the connection itself.
import { Effect } from "effect"
import type * as Driver from "../driver/driver.js"
import { Rejected } from "../../Errors.js"
import { sqlError } from "../outcome/errors.js"
import { meaning } from "../outcome/reasons.js"
import type { Lender } from "../pool/lender.js"
import type { PooledConnection, PoolWaiter } from "../pool/pooledConnection.js"
import { commandsOf } from "../pool/upkeep.js"
import type { Vetting } from "../pool/waiter.js"
import { covers, type Gtids } from "../server/gtids.js"
import { Front } from "./front.js"

const behind = ({ home }: PooledConnection): Rejected =>
  new Rejected({
    reason: "stale",
    message:
      `The server ${JSON.stringify(home.server.background.settings.name)} has not reached the position. ` +
      "A failover may have lost its last writes.",
    retryable: true
  })

/** It serves one attempt at one read. */
export class Gate extends Front {
  readonly followsPrimary: boolean
  /** The replicas have had their turn, so none of them may stand in for a missing primary. */
  readonly needsPrimary = true
  /** Set once a server was found to be behind. */
  refusal: Rejected | undefined

  constructor(
    protected readonly inner: Lender,
    /** Unset when only what the primary has will do. */
    private readonly gtids: Gtids | undefined,
    /** How long to wait for the server to catch up, in milliseconds. */
    private readonly catchUp: number
  ) {
    super()
    this.followsPrimary = inner.followsPrimary === true
  }

  vet(connection: PooledConnection, waiter: PoolWaiter): Vetting | undefined {
    const { gtids } = this
    const { home, link } = connection
    const { role } = home.server
    if (gtids?.length === 0) return this.inner.vet?.(connection, waiter)
    // The address may lead to another server than the one that we watch.
    const known = role.current?.serverId === link.serverId ? role.current : undefined
    if (gtids !== undefined && known !== undefined && this.admits(known)) return undefined
    // Half of the caller's time is left for the primary.
    const wait = Math.floor(Math.min(this.catchUp, waiter.timeLeft / 2))
    const command = Effect.map(commandsOf(link).reach(gtids ?? [], wait), (progress) => {
      if (this.admits(progress)) return void role.learn(gtids ?? [], link)
      if (!this.followsPrimary || progress.writable) return (this.refusal = behind(connection))
      // Another process may have followed a failover before us.
      role.doubt()
      return sqlError(meaning("readOnly", { transient: true }), {}, true)
    })
    return { command, wait }
  }

  /** What the primary lists is the cluster's history. Any other server must prove that it holds the data. */
  private admits({ executed, proven, writable }: Driver.Progress): boolean {
    const isPrimary = this.followsPrimary && writable
    return this.gtids === undefined ? isPrimary : covers(isPrimary ? executed : proven, this.gtids)
  }
}
