// What a server has said of its place in a cluster, and whether that can still be trusted.
import type { SqlError } from "../../Errors.js"
import type * as Driver from "../driver/driver.js"
import { count, type Gtids, union } from "./gtids.js"

export type Standing =
  /** It belongs to no cluster. */
  | { readonly _tag: "Unwatched" }
  /** At the start, or because what it said has been put in doubt. */
  | { readonly _tag: "Checking" }
  | { readonly _tag: "Up" }
  | { readonly _tag: "Silent" }
  | { readonly _tag: "Down"; readonly error: SqlError }

/** The answer to one probe. */
export interface Report extends Driver.Role {
  readonly probe: number
  readonly serverId: string | undefined
  /** When it was last seen to become writable. */
  readonly promotedAt: number
  /** What it had before its latest own transactions. Whoever has replicated those has this too. */
  readonly earlier: Gtids
}

const ownCount = ({ executed, source }: Driver.Role): number => count(executed?.filter((one) => one.source === source))

export class Role {
  standing: Standing = { _tag: "Unwatched" }
  /** It stays when the server is no longer up. */
  last: Report | undefined
  /** The number of the last probe that was sent. */
  asked = 0
  /** No answer to an earlier probe counts. */
  private trustedFrom = 0

  constructor(private readonly listener: { changed(): void; doubted(): void }) {}

  get isWatched(): boolean {
    return this.standing._tag !== "Unwatched"
  }

  get isChecking(): boolean {
    return this.standing._tag === "Checking"
  }

  /** The last report, while it can be trusted. */
  get current(): Report | undefined {
    return this.standing._tag === "Up" ? this.last : undefined
  }

  /** Sets aside what is known, until a new probe has been answered. */
  doubt(): void {
    this.trustedFrom = this.asked + 1
    if (this.standing._tag === "Up") this.become({ _tag: "Checking" })
    this.listener.doubted()
  }

  answered(probe: number, role: Driver.Role, { serverId }: Driver.Link, now: number): void {
    const { last } = this
    if (probe < this.trustedFrom) return
    this.trustedFrom = probe
    const promotedAt = role.writable && last?.writable === false ? now : (last?.promotedAt ?? -1)
    // In a multi-primary group they may be another member's, which commits them ahead of what it has yet to apply.
    const isOnlyWriter = role.group?.multiPrimary !== true && last?.source === role.source
    const hasWritten = isOnlyWriter && last !== undefined && ownCount(role) > ownCount(last)
    this.last = { ...role, probe, serverId, promotedAt, earlier: (hasWritten ? last.executed : last?.earlier) ?? [] }
    this.become({ _tag: "Up" })
  }

  /** One of its connections has shown that it has these. */
  learn(gtids: Gtids, { serverId }: Driver.Link): void {
    const { last } = this
    if (last?.proven !== undefined && last.serverId === serverId)
      this.last = { ...last, proven: union(last.proven, gtids) }
  }

  become(standing: Standing): void {
    this.standing = standing
    this.listener.changed()
  }
}
