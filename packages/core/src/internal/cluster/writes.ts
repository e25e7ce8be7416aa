// The writes that have been acknowledged to this process, as few ranges of GTIDs as will cover them.
import { Effect } from "effect"
import { race } from "../runtime/race.js"
import type { BackgroundTasks } from "../runtime/backgroundTasks.js"
import { count, covers, type Gtids, holds, intersection, union } from "./gtids.js"
import { mostRanges } from "./position.js"
import type { Roles } from "./roles.js"
import { type Server, silentAfter } from "./server.js"

/**
 * A gap up to this size between two of our writes holds those of other clients, so one range can span it. Group
 * Replication leaves real gaps, since it hands out numbers in blocks of a million.
 */
const slack = 10_000
/** How long the primary may lack writes without gaining any, before they count as lost. In milliseconds. */
const lostAfter = 2000

export class Writes {
  private numbered: Gtids = []
  /** Set while a write that came without its GTID is not covered. It holds each server's last probe before that. */
  private unnumbered: ReadonlyMap<Server, number> | undefined
  /** What had been acknowledged by an earlier probe, and the primary has yet to show. */
  private awaited: { readonly gtids: Gtids; shown: number; since: number } | undefined
  private primary: Server | undefined

  constructor(
    private readonly roles: Roles,
    private readonly background: BackgroundTasks
  ) {
    roles.listen(() => this.review())
    for (const server of roles.servers) server.pool.onCommit = (gtids) => this.add(gtids)
  }

  add(gtids: Gtids | undefined): void {
    if (gtids === undefined) this.unnumbered = new Map(this.roles.servers.map((server) => [server, server.asked]))
    else this.numbered = union(this.numbered, gtids, slack)
  }

  /** Whether the server is known to have them all. Nothing shows that of a write that came without its GTID. */
  areOn(server: Server): boolean {
    return server.isUp && this.unnumbered === undefined && (this.numbered.length === 0 || server.has(this.numbered))
  }

  /** It asks the primary only after a write that came without its GTID. `undefined` if no ranges will do. */
  readonly gtids: Effect.Effect<Gtids | undefined> = Effect.gen(this, function* () {
    const { roles } = this
    if (!roles.discovered) yield* roles.until(() => roles.discovered)
    // While there is no primary, the last one still knows what it committed.
    const { latest } = roles
    if ((latest ?? roles.servers.find((server) => server.isUp))?.executed === undefined) return undefined
    const before = latest && this.unnumbered?.get(latest)
    if (latest === undefined || before === undefined) return this.numbered
    const answered = () => latest.answered > before
    const isGone = () => latest.state._tag === "Down" || latest.state._tag === "Silent"
    latest.askNow()
    yield* race(
      roles.until(() => answered() || isGone()),
      Effect.sleep(silentAfter)
    )
    if (!answered() || latest.executed === undefined) return undefined
    this.include(latest.executed)
    return this.numbered
  })

  private review(): void {
    const { primary } = this.roles
    const executed = primary?.isUp === true ? primary.executed : undefined
    if (primary === undefined || executed === undefined) return void (this.primary = undefined)
    if (primary !== this.primary || this.awaited === undefined) {
      this.awaited = { gtids: this.numbered, shown: -1, since: 0 }
    }
    this.primary = primary
    this.forgetLost(primary, executed)
    const before = this.unnumbered?.get(primary)
    if (before === undefined || primary.answered <= before) return this.include([])
    this.unnumbered = undefined
    this.include(executed)
  }

  /** Past the limit, the oldest ranges that every server has are left out. */
  private include(gtids: Gtids): void {
    const ranges = union(this.numbered, gtids)
    const known = this.roles.servers.flatMap(({ executed }) => (executed === undefined ? [] : [executed]))
    let excess = ranges.length - mostRanges
    this.numbered = ranges.filter((range) => !(excess > 0 && known.every((set) => holds(set, range)) && excess-- > 0))
  }

  /** Asynchronous replication can lose the last writes in a failover. No server would ever reach a position with them. */
  private forgetLost(primary: Server, executed: Gtids): void {
    const { background, awaited } = this
    if (awaited === undefined || covers(executed, awaited.gtids)) return void (this.awaited = undefined)
    const shown = count(intersection(awaited.gtids, executed))
    if (shown > awaited.shown) Object.assign(awaited, { shown, since: background.now() })
    if (background.now() - awaited.since < lostAfter) return
    this.awaited = undefined
    this.numbered = intersection(this.numbered, executed)
    // The cut may also have taken a write that is newer than the probe.
    this.add(undefined)
    const lost = count(awaited.gtids) - shown
    background.warnOnce(
      `The primary ${JSON.stringify(primary.name)} lacks ${lost} transaction${lost === 1 ? "" : "s"} from before ` +
        "the failover. Reads after a position from that time are refused as stale."
    )
  }
}
