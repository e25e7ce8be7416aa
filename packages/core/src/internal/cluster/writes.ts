// The writes that have been acknowledged to this process, as few ranges of GTIDs as will cover them.
//
// A range is left out only when another implies it: a server's own transaction reaches each replica after all that the
// server had before. What the servers that we know have says nothing of those that another process knows.
import { Effect } from "effect"
import type { BackgroundTasks } from "../runtime/backgroundTasks.js"
import { race } from "../runtime/race.js"
import { count, covers, type Gtids, holds, intersection, union } from "../server/gtids.js"
import type { Report } from "../server/role.js"
import { silentAfter } from "../server/silence.js"
import type { Node } from "./node.js"
import type { Roles } from "./roles.js"

/**
 * A gap up to this size between two of our writes holds those of other clients, so one range can span it. Group
 * Replication leaves real gaps, since it hands out numbers in blocks of a million.
 */
const slack = 10_000
/** How long the primary may lack writes without gaining any, before they count as lost. In milliseconds. */
const lostAfter = 2000

interface Awaited {
  readonly from: Node
  readonly gtids: Gtids
  /** Only the answer to a later probe is news. */
  probe: number
  shown: number
  since: number
}

export class Writes {
  private numbered: Gtids = []
  /** What the primary had after a write that came without its GTID. Its gaps are real, so it takes no slack. */
  private sampled: Gtids = []
  /** Set while such a write is not covered. It holds each server's last probe before that. */
  private unnumbered: ReadonlyMap<Node, number> | undefined
  /** What had been acknowledged by an earlier probe, and the primary has yet to show. */
  private awaited: Awaited | undefined

  constructor(
    private readonly roles: Roles,
    private readonly background: BackgroundTasks
  ) {
    roles.listen(() => this.review())
    for (const { pool, role } of roles.nodes) {
      pool.server.listen({ committed: (gtids) => (gtids ? this.add(gtids, role.last) : this.addUnnumbered()) })
    }
  }

  addUnnumbered(): void {
    this.unnumbered = new Map(this.roles.nodes.map((node) => [node, node.role.asked]))
  }

  /** Whether the server is known to have them all. Nothing shows that of a write that came without its GTID. */
  areOn({ role: { current } }: Node): boolean {
    return current !== undefined && this.unnumbered === undefined && covers(current.proven, this.all)
  }

  /** It asks the primary only after a write that came without its GTID. `undefined` if no ranges will do. */
  readonly gtids: Effect.Effect<Gtids | undefined> = Effect.gen(this, function* () {
    const { roles } = this
    yield* roles.discovery
    // While there is no primary, the last one still knows what it committed.
    const { latest } = roles
    if ((latest ?? roles.nodes.find(({ role }) => role.current))?.role.last?.executed === undefined) return undefined
    if (this.unnumbered === undefined) return this.all
    const before = latest && this.unnumbered.get(latest)
    if (latest === undefined || before === undefined || latest === roles.catchingUp) return undefined
    const { role } = latest
    const answer = () => (role.last !== undefined && role.last.probe > before ? role.last : undefined)
    latest.askNow()
    yield* race(
      roles.until(() => answer() !== undefined || (role.current === undefined && !role.isChecking)),
      Effect.sleep(silentAfter + 2 * Math.ceil(latest.pool.server.silence.usual("roundTrip") ?? 0))
    )
    return this.sample(answer()) ? this.all : undefined
  })

  private get all(): Gtids {
    return union(this.numbered, this.sampled)
  }

  private add(gtids: Gtids, report: Report | undefined): void {
    this.numbered = union(this.numbered, gtids, slack)
    const before = report?.source === undefined ? undefined : report.executed
    if (before !== undefined && !covers(before, gtids)) this.leaveOut(before)
  }

  private sample(report: Report | undefined): boolean {
    if (report?.executed === undefined) return false
    this.sampled = union(this.sampled, report.executed)
    this.leaveOut(report.earlier)
    return true
  }

  private leaveOut(implied: Gtids): void {
    this.numbered = this.numbered.filter((range) => !holds(implied, range))
    this.sampled = this.sampled.filter((range) => !holds(implied, range))
  }

  private review(): void {
    const { catchingUp, primary } = this.roles
    const report = primary?.role.current
    if (primary === undefined || report?.executed === undefined) return void (this.awaited = undefined)
    if (this.awaited?.from !== primary)
      this.awaited = { from: primary, gtids: this.all, probe: primary.role.asked, shown: -1, since: 0 }
    this.forgetLost(this.awaited, report.executed, report.probe)
    const isCovered = primary !== catchingUp && report.probe > (this.unnumbered?.get(primary) ?? Infinity)
    if (isCovered && this.sample(report)) this.unnumbered = undefined
  }

  /** Asynchronous replication can lose the last writes in a failover. No server would ever reach a position with them. */
  private forgetLost(awaited: Awaited, executed: Gtids, probe: number): void {
    const { background } = this
    if (covers(executed, awaited.gtids)) return void (this.awaited = undefined)
    const shown = count(intersection(awaited.gtids, executed))
    if (shown > awaited.shown) Object.assign(awaited, { shown, since: background.now() })
    if (probe <= awaited.probe) return
    awaited.probe = probe
    if (background.now() - awaited.since < lostAfter) return
    this.awaited = undefined
    this.sampled = intersection(this.all, executed)
    this.numbered = []
    // The cut may also have taken a write that is newer than the probe.
    this.addUnnumbered()
    const lost = count(awaited.gtids) - shown
    background.warnOnce(
      `The primary ${JSON.stringify(awaited.from.name)} lacks ${lost} transaction${lost === 1 ? "" : "s"} from before ` +
        "the failover. Reads after a position from that time are refused as stale."
    )
  }
}
