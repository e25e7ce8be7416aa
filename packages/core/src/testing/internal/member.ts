// A fake server as a member of a cluster: it numbers its commits, and applies those of the others after its lag.
import type { ClusterCommands, GtidRange, Role } from "../../internal/driver/driver.js"
import { covers, type Gtids, union } from "../../internal/server/gtids.js"
import type { Ask, Extension } from "./extension.js"
import type { Statement } from "./record.js"
import type { Server } from "./server.js"
import type { Cancel } from "./timeline.js"

interface Commit {
  readonly gtid: GtidRange
  readonly writes: ReadonlyArray<Statement>
  readonly at: number
}

export interface Group {
  readonly members: Array<Member>
  readonly gtids: boolean
  readonly membership: Role["group"]
}

export class Member implements Extension {
  /** The writes that it has made or replicated, oldest first. */
  readonly writes: Array<Statement> = []
  private executed: Gtids = []
  private commits = 0
  private backlog: Array<Commit> = []
  private lag = 0
  private timer: Cancel | undefined
  private readonly waiting = new Set<() => void>()

  constructor(
    readonly server: Server,
    private readonly group: Group
  ) {
    server.extensions.push(this)
    group.members.push(this)
  }

  readonly committed = (writes: ReadonlyArray<Statement>): Gtids | undefined => {
    const number = ++this.commits
    const gtid = { source: this.server.name, first: number, last: number }
    const commit = { gtid, writes: writes.filter(({ ledger }) => ledger !== true), at: this.server.time.now() }
    this.apply(commit)
    for (const other of this.group.members) if (other !== this) other.receive(commit)
    return this.group.gtids ? [gtid] : undefined
  }

  readonly clusterCommands = (ask: Ask): ClusterCommands => ({
    role: ask("role", (thread, answer) => void answer(this.roleFor(thread))),
    reach: (gtids, millis) =>
      ask("reach", (thread, answer) => {
        const isInStep = () => this.group.membership?.multiPrimary !== true || this.backlog.length === 0
        const isReached = () => (gtids.length === 0 ? isInStep() : covers(this.executed, gtids))
        const limit = gtids.length === 0 ? Infinity : millis
        if (isReached() || limit === 0) return void answer(this.roleFor(thread))
        const stop = () => {
          this.waiting.delete(check)
          cancel()
        }
        const end = () => {
          stop()
          answer(this.roleFor(thread))
        }
        const check = () => isReached() && end()
        const cancel = this.server.time.after(limit, end)
        this.waiting.add(check)
        return stop
      })
  })

  setLag(lag: number): void {
    this.lag = lag
    this.advance()
  }

  catchUp(): void {
    for (const commit of this.backlog.splice(0)) this.apply(commit)
  }

  dropBacklog(): void {
    this.backlog = []
  }

  private roleFor({ readOnly }: { readonly readOnly: boolean }): Role {
    const executed = this.group.gtids ? this.executed : undefined
    return { writable: !readOnly, group: this.group.membership, source: this.server.name, executed, proven: executed }
  }

  private receive(commit: Commit): void {
    if (this.backlog.push(commit) === 1) this.advance()
  }

  private advance(): void {
    const { time } = this.server
    this.timer?.()
    for (let next; (next = this.backlog[0]) !== undefined;) {
      const left = next.at + this.lag - time.now()
      if (left > 0) return void (this.timer = time.after(left, () => this.advance()))
      this.backlog.shift()
      this.apply(next)
    }
  }

  private apply({ gtid, writes }: Commit): void {
    this.executed = union(this.executed, [gtid])
    this.writes.push(...writes)
    for (const check of this.waiting) check()
  }
}
