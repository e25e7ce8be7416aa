// What the links of one driver share.
import { Effect } from "effect"
import type { KillConnections } from "../kill/killConnections.js"
import { Lookout } from "../kill/lookout.js"
import type { HomeZone } from "../values/sessionZone.js"
import type { Route } from "../wire/peer.js"
import type { Experience } from "./planner.js"

/** What they have found out about the host at their address, so that each thing is tried and said only once. */
export class Host {
  /** Whether a KILL of each kind was carried out. */
  readonly kills: { byNumber?: boolean; byLock?: boolean } = {}
  takesPrepared: boolean | undefined
  homeZone: HomeZone | undefined
  experience: Experience | undefined
  /** How many links are open or opening. */
  links = 0
  readonly lookout: Lookout
  private readonly said = new Set<string>()

  constructor(
    private readonly name: string,
    readonly route: Route,
    readonly killer: KillConnections | undefined
  ) {
    this.lookout = new Lookout(killer)
  }

  warnOnce(topic: string, message: string): Effect.Effect<void> {
    return Effect.suspend(() => {
      if (this.said.has(topic)) return Effect.void
      this.said.add(topic)
      return Effect.annotateLogs(Effect.logWarning(message), { database: this.name })
    })
  }
}
