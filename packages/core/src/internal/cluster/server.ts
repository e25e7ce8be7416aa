// One server of a cluster, and the connection of its own that keeps asking what its role is.
import { Effect } from "effect"
import type * as Driver from "../driver/driver.js"
import type { SqlError } from "../../Errors.js"
import { race } from "../runtime/race.js"
import { loginError } from "../outcome/errors.js"
import type { Pool } from "../pool/pool.js"
import type { Target } from "../routing/target.js"
import { covers, type Gtids, union } from "./gtids.js"
import { markOf } from "./position.js"

export type State =
  /** Its role is being found out: at the start, or because what we knew has been put in doubt. */
  | { readonly _tag: "Checking" }
  | { readonly _tag: "Up"; readonly role: Driver.Role }
  | { readonly _tag: "Silent" }
  | { readonly _tag: "Down"; readonly error: SqlError }

/** Times are in milliseconds. Silence is counted in ticks, so that a stall of this process does not count. */
const probeEvery = 200
const tick = 100
export const silentAfter = 500
const leastPatience = 1000
const longestPause = 500

const failure = (code: string, message: string, lasting = false): Driver.Failure => ({
  _tag: "Failure",
  fate: "lost",
  cause: new Error(message),
  code,
  lasting
})

const timedOut = failure("ETIMEDOUT", "The server did not answer in time.")
const noCommands = failure("NO_CLUSTER_SUPPORT", "The driver cannot ask a server for its role.", true)

export class Server {
  state: State = { _tag: "Checking" }
  /** The last that it gave. */
  role: Driver.Role | undefined
  /** What it is known to have committed. */
  executed: Gtids | undefined
  /** The numbers of the last probe that was sent, and of the last that was answered. */
  asked = 0
  answered = 0
  /** True until its first login and probe have been answered, have failed or have run out of time. */
  isNew = true
  /** Called when a probe has ended or the state has changed. */
  onNews: () => void = () => {}
  private serverId: string | undefined
  /** No answer to an earlier probe counts. */
  private trustedFrom = 0
  private silence = 0
  /** How long a login or a probe may take before its link is given up. At first only `connectTimeout` limits it. */
  private patience = Infinity
  private loginTook = 0
  private wake: (() => void) | undefined
  private isWanted = false

  constructor(
    readonly name: string,
    readonly target: Target & { readonly pool: Pool }
  ) {}

  get pool(): Pool {
    return this.target.pool
  }

  get isUp(): boolean {
    return this.state._tag === "Up"
  }

  get isWritable(): boolean {
    return this.state._tag === "Up" && this.state.role.writable
  }

  /** Another process may know it by the same address, or reach the same server by another. */
  get marks(): ReadonlyArray<string> {
    const { "server.address": address, "server.port": port } = this.pool.driver.attributes
    const identities = [this.serverId, address === undefined ? undefined : JSON.stringify([address, port])]
    return identities.flatMap((identity) => (identity === undefined ? [] : markOf(identity)))
  }

  get description(): string {
    const { state } = this
    const name = JSON.stringify(this.name)
    if (state._tag === "Up") return `${name} is ${state.role.writable ? "writable" : "read-only"}.`
    return state._tag === "Down" ? `${name}: ${state.error.message}` : `${name} does not answer.`
  }

  get fault(): SqlError | undefined {
    const { state } = this
    return state._tag === "Down" ? state.error : state._tag === "Silent" ? loginError(timedOut) : undefined
  }

  /** Whether it is down, or has already been silent for longer than a caller with this much time could wait. */
  isAwayFor(millis: number): boolean {
    return this.state._tag === "Down" || (this.state._tag === "Silent" && this.silence >= millis)
  }

  has(gtids: Gtids): boolean {
    return this.isUp && covers(this.executed, gtids)
  }

  /** Whether the link has reached the server that we watch, and not another behind the same address. */
  owns(link: Driver.Link): boolean {
    return link.serverId === this.serverId
  }

  learn(gtids: Gtids): void {
    if (this.isUp) this.executed &&= union(this.executed, gtids)
  }

  /** Has the next probe sent without the usual pause. */
  askNow(): void {
    this.isWanted = true
    this.wake?.()
  }

  /** Sets aside what is known, until a new probe has been answered. */
  doubt(): void {
    this.trustedFrom = this.asked + 1
    this.askNow()
    if (this.isUp) this.become({ _tag: "Checking" })
  }

  readonly watch: Effect.Effect<never> = Effect.gen(this, function* () {
    for (let failures = 0; ;) {
      const before = this.answered
      const fault = yield* Effect.flip(this.follow())
      const error = loginError(fault)
      // A link that has worked may have been closed for reasons of its own, so only a new one can tell.
      failures = this.answered > before ? 0 : failures + 1
      this.isNew = false
      if (fault === timedOut) {
        this.onNews()
        continue
      }
      this.silence = 0
      if (failures === 0) this.doubt()
      else {
        this.become({ _tag: "Down", error })
        yield* Effect.sleep(Math.min(failures * tick, longestPause))
      }
    }
  })

  /** Logs in, and probes until the link fails. */
  private follow(): Effect.Effect<never, Driver.Failure> {
    const { background } = this.pool
    const logIn = (link: Driver.Link) =>
      Effect.suspend(() => {
        const startedAt = background.now()
        return Effect.map(this.patiently(link.connect), () => (this.loginTook = background.now() - startedAt))
      })
    const probe = (link: Driver.Link) =>
      Effect.gen(this, function* () {
        const number = ++this.asked
        this.isWanted = false
        const role = yield* this.patiently(link.clusterCommands?.role ?? Effect.fail(noCommands))
        this.heard(link, role, number)
        yield* race(Effect.sleep(probeEvery), this.wanted)
      })
    return Effect.acquireUseRelease(
      Effect.sync(() => this.pool.driver.open(() => this.doubt())),
      (link) => Effect.zipRight(logIn(link), Effect.forever(probe(link))),
      (link) => Effect.sync(() => link.close())
    )
  }

  private readonly wanted: Effect.Effect<void> = Effect.async((resume) => {
    if (this.isWanted) resume(Effect.void)
    else this.wake = () => resume(Effect.void)
  })

  /** Each link that is given up for its silence doubles the next one's time, since the server may only be slow. */
  private patiently<A>(command: Effect.Effect<A, Driver.Failure>): Effect.Effect<A, Driver.Failure> {
    const { background, health } = this.pool
    const watchSilence = Effect.gen(this, function* () {
      for (let waited = 0; waited < Math.min(this.patience, background.settings.connectTimeout); waited += tick) {
        const { answers } = health
        yield* Effect.sleep(tick)
        // A server that answers statements is not silent, whatever has become of this link.
        this.silence = health.answers === answers || !this.isUp ? this.silence + tick : 0
        if (this.silence >= silentAfter && this.state._tag !== "Silent") this.become({ _tag: "Silent" })
      }
      this.patience *= 2
      return yield* Effect.fail(timedOut)
    })
    return race(command, watchSilence)
  }

  private heard(link: Driver.Link, role: Driver.Role, number: number): void {
    this.silence = 0
    this.patience = Math.max(leastPatience, 2 * this.loginTook)
    if (number < this.trustedFrom) return
    this.answered = number
    this.isNew = false
    this.serverId = link.serverId
    this.role = role
    this.executed = role.executed
    if (this.state._tag === "Silent" || this.state._tag === "Down") {
      // The pool may still be backing off.
      this.pool.health.heard()
      this.pool.health.recovered()
      this.pool.dispatch()
    }
    this.become({ _tag: "Up", role })
  }

  private become(state: State): void {
    this.state = state
    this.onNews()
  }
}
