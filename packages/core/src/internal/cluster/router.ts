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
import { type Condition, Gate } from "./gate.js"
import { parsePosition, type Position } from "./position.js"
import type { Roles } from "./roles.js"
import type { Server } from "./server.js"

const damaged = invalid("The position is damaged, or is not one that cluster.position gave.", "position")
const foreign = invalid("The position is from another cluster.", "position")

export class ClusterRouter implements Router {
  readonly primary: Lender
  private readonly serverOf: ReadonlyMap<string, Server>
  private readonly anyReplica: Route

  constructor(
    private readonly set: ReplicaSet,
    private readonly roles: Roles,
    private readonly lastResort: Member,
    /** How long a replica may take to reach a position, in milliseconds. */
    private readonly catchUp: number
  ) {
    this.primary = lastResort.target.pool
    this.serverOf = new Map(roles.servers.map((server) => [server.name, server]))
    // Under a lag limit, a replica that was passed over must not come back as the primary's stand-in.
    const strict = set.settings.lag !== undefined
    this.anyReplica = {
      rank: (member) => this.rank(member),
      lastResort,
      through: (member, target, use) =>
        strict && member === lastResort
          ? this.gated(target, { gtids: undefined, wait: catchUp, confirmsRole: false }, use, () => {})
          : use(target)
    }
  }

  get status(): ReadonlyArray<Status> {
    return this.set.status.flatMap((status) => {
      const server = this.serverOf.get(status.name)
      if (server === this.roles.primary) return []
      return server?.isUp === true ? status : { ...status, state: "failing" }
    })
  }

  route(after: string | undefined): Effect.Effect<Route, Rejected> {
    const { roles } = this
    const position = after === undefined ? undefined : parsePosition(after)
    if (after !== undefined && position === undefined) return Effect.fail(damaged)
    const choose = Effect.suspend(() => {
      if (position === undefined) return Effect.succeed(this.anyReplica)
      return this.isForeign(position) ? Effect.fail(foreign) : Effect.succeed(this.after(position))
    })
    return roles.discovered
      ? choose
      : Effect.zipRight(
          roles.until(() => roles.discovered),
          choose
        )
  }

  /** Until a server has answered we cannot tell, and no server is read without proof that it has the position. */
  private isForeign({ marks }: Position): boolean {
    const { servers } = this.roles
    const isKnown = servers.some((server) => server.marks.some((mark) => marks.includes(mark)))
    return !isKnown && marks.length > 0 && servers.some(({ role }) => role !== undefined)
  }

  private rank(member: Member): number | undefined {
    const server = this.serverOf.get(member.name)
    if (server === undefined || !server.isUp || server === this.roles.primary) return undefined
    // A second writable server outside a group may have gone its own way.
    return server.isWritable && this.roles.primary === undefined ? 2 : 0
  }

  private after({ gtids }: Position): Route {
    const { catchUp, lastResort } = this
    const condition = { gtids, wait: catchUp, confirmsRole: gtids === undefined }
    // The read waits for one replica at most. After that, only one that is known to have the position will do.
    let hasWaited = false
    return {
      lastResort,
      rank: (member) => {
        const rank = this.rank(member)
        const server = this.serverOf.get(member.name)
        if (rank === undefined || gtids === undefined || server?.executed === undefined) return undefined
        return server.has(gtids) ? rank : hasWaited ? undefined : rank + 1
      },
      through: (_, target, use) => this.gated(target, condition, use, () => (hasWaited = true))
    }
  }

  /** The effect may catch the gate's refusal, so its result does not count once there has been one. */
  private gated<A, E, R>(
    target: Target,
    condition: Condition,
    use: (target: Target) => Effect.Effect<A, E, R>,
    onBehind: () => void
  ): Effect.Effect<A, E | Rejected, R> {
    const gate = new Gate(target.pool, this.roles.servers, condition)
    return Effect.flatMap(Effect.exit(use({ ...target, pool: gate })), (exit): Effect.Effect<A, E | Rejected> => {
      if (gate.refusal === undefined) return exit
      onBehind()
      return Effect.fail(gate.refusal)
    })
  }
}
