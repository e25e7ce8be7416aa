// Which server is the primary. It follows what the servers say, and never promotes one.
import { Effect } from "effect"
import { Rejected, type SqlError } from "../../Errors.js"
import type { BackgroundTasks } from "../runtime/backgroundTasks.js"
import { count } from "../server/gtids.js"
import type { Node } from "./node.js"

/** Below zero if `a` has more transactions than `b`, or as many and became writable later. */
const newerFirst = ({ role: { last: a } }: Node, { role: { last: b } }: Node): number =>
  count(b?.executed) - count(a?.executed) || (b?.promotedAt ?? 0) - (a?.promotedAt ?? 0)

export class Roles {
  primary: Node | undefined
  /** The primary, or the one that was until there was none. */
  latest: Node | undefined
  /** A member of a multi-primary group that has taken over, until it has applied all that the group had committed. */
  catchingUp: Node | undefined
  /** True once every server has answered, failed or had its time. */
  discovered = false
  private readonly listeners = new Set<() => void>()
  /** Former primaries that may still have statements of ours. */
  private readonly deposed = new Set<Node>()

  constructor(
    readonly nodes: ReadonlyArray<Node>,
    private readonly background: BackgroundTasks
  ) {
    for (const node of nodes) node.start()
    for (const { pool } of nodes) pool.server.listen({ roleChanged: () => this.review() })
  }

  /** `listener` hears of every probe, after the roles have been reviewed. */
  listen(listener: () => void): void {
    this.listeners.add(listener)
  }

  /** Waits for the news that makes `test` true. */
  until(test: () => boolean): Effect.Effect<void> {
    return Effect.async((resume) => {
      if (test()) return resume(Effect.void)
      const listener = () => test() && this.listeners.delete(listener) && resume(Effect.void)
      this.listeners.add(listener)
      return Effect.sync(() => void this.listeners.delete(listener))
    })
  }

  readonly discovery: Effect.Effect<void> = Effect.suspend(() =>
    this.discovered ? Effect.void : this.until(() => this.discovered)
  )

  get noPrimary(): Rejected {
    const count = this.nodes.filter((node) => node.isWritable).length
    const start = count > 1 ? `${count} servers are writable, outside a multi-primary group.` : "No server is writable."
    const message = [start, ...this.nodes.map((node) => node.description)].join(" ")
    return new Rejected({ reason: "closed", detail: "noPrimary", message, retryable: true })
  }

  /** Set if every server refuses us for a reason that waiting will not cure, such as a wrong password. */
  get lastingError(): SqlError | undefined {
    const errors = this.nodes.map(({ role: { standing } }) =>
      standing._tag === "Down" && !standing.error.retryable ? standing.error : undefined
    )
    return errors.includes(undefined) ? undefined : errors[0]
  }

  /** The servers are no longer watched, so nobody may wait to hear of them. */
  close(): void {
    for (const node of this.nodes) node.stop()
    this.discovered = true
    for (const listener of this.listeners) listener()
  }

  private choose(): Node | undefined {
    const { latest, nodes } = this
    let writable = nodes.filter((node) => node.isWritable)
    if (writable.length > 1) {
      const group = writable[0]?.role.last?.group
      if (group === undefined || writable.some(({ role }) => role.last?.group?.name !== group.name)) return undefined
      if (!group.multiPrimary) {
        // Only one member can commit. Any other has been replaced, and has yet to learn that.
        const [newest, next] = writable.sort(newerFirst) as [Node, Node]
        writable = newerFirst(newest, next) < 0 ? [newest] : []
      }
    }
    const kept = writable.find((node) => node === latest)
    if (kept !== undefined && kept === this.primary) return kept
    // A server that is being checked may turn out to be writable too.
    return nodes.some(({ role }) => role.isChecking) ? undefined : (kept ?? writable[0])
  }

  private review(): void {
    const { background, deposed, latest, nodes } = this
    const primary = (this.primary = this.choose())
    this.discovered ||= !nodes.some(({ role }) => role.isChecking)
    if (primary !== undefined && primary !== latest) {
      this.latest = primary
      deposed.delete(primary)
      if (latest !== undefined) {
        deposed.add(latest)
        this.catchingUp = primary.role.last?.group?.multiPrimary === true ? primary : undefined
        const message = `The primary is now ${JSON.stringify(primary.name)}. ${latest.description}`
        background.fork(Effect.annotateLogs(Effect.logInfo(message), { database: background.settings.name }))
      }
    }
    for (const listener of this.listeners) listener()
    for (const node of deposed) {
      // Its statements would wait for an answer for ever. One that still answers refuses them by itself.
      if (node.role.current === undefined && !node.role.isChecking && deposed.delete(node)) node.pool.sever()
    }
  }
}
