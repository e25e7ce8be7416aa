// Which servers may answer a read of a cluster's replicas.
import { Effect } from "effect"
import type { Rejected } from "../../Errors.js"
import { invalid } from "../outcome/errors.js"
import type { Lender } from "../pool/lender.js"
import type { Member } from "../replicas/member.js"
import type { Status } from "../replicas/options.js"
import type { Route, Router } from "../replicas/route.js"
import type { ReplicaSet } from "../replicas/set.js"
import type { Target } from "../routing/target.js"
import { covers, type Gtids } from "../server/gtids.js"
import { Gate } from "./gate.js"
import { parsePosition, type Position } from "./position.js"
import type { Roles } from "./roles.js"

const damaged = invalid("The position is damaged, or is not one that cluster.position gave.", "position")
const foreign = invalid("The position is from another cluster.", "position")

export class ClusterRouter implements Router {
  readonly primary: Lender
  private readonly anyReplica: Route

  constructor(
    private readonly set: ReplicaSet,
    private readonly roles: Roles,
    private readonly lastResort: Member,
    /** How long a replica may take to reach a position, in milliseconds. */
    private readonly catchUp: number
  ) {
    this.primary = lastResort.target.pool
    // Under a lag limit, a replica that was passed over must not come back as the primary's stand-in.
    const strict = set.settings.lag !== undefined
    this.anyReplica = {
      rank: (member) => this.rank(member),
      lastResort,
      through: (member, target, use) =>
        strict && member === lastResort ? this.gated(target, [], use, () => {}) : use(target)
    }
  }

  get status(): ReadonlyArray<Status> {
    return this.set.status.flatMap((status, index) => {
      const node = this.roles.nodes[index]
      if (node === this.roles.primary) return []
      return node?.role.current === undefined ? { ...status, state: "failing" } : status
    })
  }

  route(after: string | undefined): Effect.Effect<Route, Rejected> {
    const position = after === undefined ? undefined : parsePosition(after)
    if (after !== undefined && position === undefined) return Effect.fail(damaged)
    return Effect.flatMap(this.roles.discovery, () => {
      if (position === undefined) return Effect.succeed(this.anyReplica)
      return this.isForeign(position) ? Effect.fail(foreign) : Effect.succeed(this.after(position))
    })
  }

  /** Until a server has answered we cannot tell, and no server is read without proof that it has the position. */
  private isForeign({ marks }: Position): boolean {
    const { nodes } = this.roles
    const isKnown = nodes.some((node) => node.marks.some((mark) => marks.includes(mark)))
    return !isKnown && marks.length > 0 && nodes.some(({ role }) => role.last !== undefined)
  }

  private rank({ target: { pool } }: Member): number | undefined {
    const { primary } = this.roles
    const { current } = pool.server.role
    if (current === undefined || pool === primary?.pool) return undefined
    if (!current.writable || current.group?.multiPrimary === true) return 0
    // A second writable server may have gone its own way, and beside a known primary it has been left behind.
    return primary === undefined ? 2 : undefined
  }

  private after({ gtids }: Position): Route {
    // The read waits for one replica at most. After that, only one that is known to have the position will do.
    let hasWaited = false
    return {
      lastResort: this.lastResort,
      rank: (member) => {
        const rank = this.rank(member)
        const proven = member.target.pool.server.role.current?.proven
        if (rank === undefined || gtids === undefined || proven === undefined) return undefined
        return covers(proven, gtids) ? rank : hasWaited ? undefined : rank + 1
      },
      through: (_, target, use) => this.gated(target, gtids, use, () => (hasWaited = true))
    }
  }

  /** The effect may catch the gate's refusal, so its result does not count once there has been one. */
  private gated<A, E, R>(
    target: Target,
    gtids: Gtids | undefined,
    use: (target: Target) => Effect.Effect<A, E, R>,
    onBehind: () => void
  ): Effect.Effect<A, E | Rejected, R> {
    const gate = new Gate(target.pool, gtids, this.catchUp)
    return Effect.flatMap(Effect.exit(use({ ...target, pool: gate })), (exit): Effect.Effect<A, E | Rejected> => {
      if (gate.refusal === undefined) return exit
      onBehind()
      return Effect.fail(gate.refusal)
    })
  }
}
