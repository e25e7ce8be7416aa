// The kill connections of one driver: one for each server that its address leads to, outside the pool.
import type { Driver } from "@effect-fanout/core/internal"
import { Deferred, Effect, Exit, FiberId, FiberSet, Schedule, type Scope } from "effect"
import { constVoid } from "effect/Function"
import type { Settings } from "../config/settings.js"
import { isFull, lost } from "../wire/failure.js"
import { logIn } from "../wire/login.js"
import { findPeer, hasRestarted, type Route } from "../wire/peer.js"
import type { Wire } from "../wire/wire.js"
import { realPause } from "../wire/pause.js"
import { KeepAlive } from "./keepAlive.js"
import { KillConnection, type Outcome, type Target, type Victim } from "./killConnection.js"

/** To the pool, the last two are `"refused"`. `"unreachable"` says nothing about what the host allows. */
export type Attempt = Driver.KillResult | "unsupported" | "unreachable"

const maxOpen = 16
/** A balancer chooses the server, so reaching a given one can take several logins. */
const maxDials = 16
const maxFailedDials = 3
/** A search ends when the balancer has given it this many servers that it had already seen. */
const maxRepeats = 6
/** After a search in vain, as for a server that the balancer has drained, later ones are shorter and further apart. */
const afterMiss = { dials: 2, pauseMillis: 500 }
/** For how long beyond a round trip a look may keep KILLs waiting before a new connection is opened for them. */
const patienceMillis = 10
const reopenDelay = "100 millis"
const reopenSchedule = Schedule.union(Schedule.exponential(reopenDelay), Schedule.spaced("30 seconds"))

const shutDown = () => lost("CONNECTION_CLOSED", "The database has been closed.")

const keyOf = ({ server, user }: Pick<Victim, "server" | "user">) => JSON.stringify([server.place, server.boot, user])

export const userOf = (wire: Wire): string => wire.connection.config.user ?? ""

/** `undefined` if the host would not say which server it is. */
type Dialed = KillConnection | undefined

export class KillConnections {
  // These hold the password. Unlike `private`, `#` keeps them out of a session that is printed.
  readonly #settings: Settings
  readonly #open = new Map<string, KillConnection>()
  /** Every wire that has not been closed, also those that are logging in or overdue. */
  readonly #wires = new Set<Wire>()
  private readonly keepAlive = new KeepAlive((key) => this.live(key)?.ping(this.#settings.connectTimeout))
  private readonly reopening = new Set<string>()
  private readonly missedAt = new Map<string, number>()
  #dialing: Deferred.Deferred<Dialed, Driver.Failure> | undefined
  /** `Seatless`: the server has no connection to spare. `Anonymous`: it does not say which server it is. */
  private state: "Ready" | "Seatless" | "Anonymous" | "Closed" = "Ready"
  /** Whether a working connection has ever been open beside one of these. */
  private hadRoom = false

  static make(settings: Settings, route: Route): Effect.Effect<KillConnections, never, Scope.Scope> {
    return Effect.flatMap(FiberSet.makeRuntime(), (run) =>
      Effect.acquireRelease(
        Effect.sync(() => new KillConnections(settings, route, (work) => void run(Effect.interruptible(work)))),
        (made) => Effect.sync(() => made.close())
      )
    )
  }

  private constructor(
    settings: Settings,
    private readonly route: Route,
    private readonly fork: (work: Effect.Effect<unknown>) => void
  ) {
    this.#settings = settings
  }

  get isSeatless(): boolean {
    return this.state === "Seatless"
  }

  /**
   * Opens the first. A link waits for it, so that the pool cannot take the server's last free connection. Once there has
   * been room for both, a head start is enough, and a reconnect costs the time of one login and not of two.
   */
  readonly ready: Effect.Effect<void, Driver.Failure> = Effect.suspend(() => {
    if (this.#open.size > 0 || this.state === "Anonymous") return Effect.void
    const required = this.#settings.cancel === "required"
    if (this.hadRoom && this.state === "Ready" && !required)
      return Effect.sync(() => this.fork(Effect.ignore(this.dial)))
    return Effect.catchAll(Effect.asVoid(this.dial), (failure) =>
      isFull(failure) && !required ? Effect.void : Effect.fail(failure)
    )
  })

  /** Keeps one open for this link, until the returned function is called. */
  watch(victim: Victim, wasActive: () => boolean): () => void {
    if (this.state === "Closed") return constVoid
    const watcher = { key: keyOf(victim), thread: victim.thread, wasActive }
    this.hadRoom ||= this.#open.size > 0
    this.keepAlive.add(watcher)
    this.missedAt.delete(watcher.key)
    if (!this.live(watcher.key)) this.fork(this.reopen(watcher.key))
    return () => this.keepAlive.remove(watcher)
  }

  /** Closes them all, so that a working connection can have the seat. It says whether there was one. */
  giveUpSeats(): boolean {
    const held = Array.from(this.#open.keys())
    for (const key of held) this.drop(key)
    if (held.length > 0) this.state = "Seatless"
    return held.length > 0
  }

  kill(victim: Victim, target: Target, patient: boolean): Effect.Effect<Attempt> {
    const attempt = Effect.flatMap(this.find(victim), (found): Effect.Effect<Outcome | "unreachable"> =>
      found instanceof KillConnection ? found.kill(victim, target, patient) : Effect.succeed(found)
    )
    return Effect.gen(function* () {
      const first = yield* attempt
      // What cut the link has often cut the kill connection too, and a second KILL CONNECTION can do no harm.
      if (first !== "unsent" && !(first === "doubt" && target === "connection")) return first
      const second = yield* attempt
      if (first === "doubt") return second === "acknowledged" || second === "absent" ? second : first
      return second === "unsent" ? "unreachable" : second
    })
  }

  threadIsBusy(victim: Victim): Effect.Effect<boolean | undefined> {
    return Effect.flatMap(this.find(victim), (found) =>
      found instanceof KillConnection
        ? found.threadIsBusy(victim)
        : Effect.succeed(found === "absent" ? false : undefined)
    )
  }

  /** The open connection on which the victim's number means its thread. Behind a proxy there is none. */
  provenFor(victim: Victim): KillConnection | undefined {
    const connection = this.route.proxied ? undefined : this.#open.get(keyOf(victim))
    return connection?.wire.failure === undefined ? connection : undefined
  }

  threadsBeside(victim: Victim): ReadonlyArray<string> {
    return this.keepAlive.threadsOf(keyOf(victim))
  }

  /** Runs a look. If it is slow, a new connection takes this one's place, and `done` gets no answer. */
  lend<A>(victim: Victim, connection: KillConnection, look: Effect.Effect<A>, done: (answer?: A) => void): void {
    const key = keyOf(victim)
    const held = (connection.look = { over: Deferred.unsafeMake<void>(FiberId.none), isLate: false as boolean })
    const replace = Effect.suspend(() => {
      held.isLate = true
      return Effect.flatMap(this.reach(key, victim.server.place), () => (this.live(key) ? Effect.void : Effect.never))
    })
    const end = (exit: Exit.Exit<A | void>) => {
      const isReplaced = this.#open.get(key) !== connection
      connection.look = undefined
      // A KILL on the new connection may have ended the wait before the look saw it.
      done(Exit.isSuccess(exit) && !isReplaced ? (exit.value as A) : undefined)
      if (isReplaced) connection.retire()
      Deferred.unsafeDone(held.over, Exit.void)
    }
    const first = Effect.raceFirst(
      look,
      Effect.zipRight(realPause(patienceMillis + (connection.roundTrip ?? 0)), replace)
    )
    this.fork(Effect.onExit(first, (exit) => Effect.sync(() => end(exit))))
  }

  private close(): void {
    this.state = "Closed"
    this.keepAlive.stop()
    for (const wire of this.#wires) wire.close()
    this.#open.clear()
    if (this.#dialing !== undefined) Deferred.unsafeDone(this.#dialing, Exit.fail(shutDown()))
  }

  private live(key: string): KillConnection | undefined {
    const connection = this.#open.get(key)
    return connection?.isUsable === true ? connection : undefined
  }

  private drop(key: string): void {
    this.#open.get(key)?.wire.close()
    this.#open.delete(key)
  }

  /** The connection through which this victim can be killed and no other thread. */
  private find(victim: Victim): Effect.Effect<KillConnection | "absent" | "refused" | "unreachable"> {
    const { boot, place } = victim.server
    const key = keyOf(victim)
    const looked = Effect.suspend(() => this.#open.get(key)?.lookOver ?? Effect.void)
    return Effect.map(Effect.zipRight(looked, this.reach(key, place)), (found) => {
      if (found === undefined) return "unreachable"
      if (victim.lock !== undefined) return found
      if (this.route.proxied) return "refused"
      if (found.server.boot === boot) return found
      // It logged in after the victim did, so a restart between the two has ended the victim's thread.
      return hasRestarted(victim.server, found.server) ? "absent" : "refused"
    })
  }

  /** The connection with this key, or else one that has just logged in to the same place. */
  private reach(key: string, place: string): Effect.Effect<KillConnection | undefined> {
    return Effect.gen(this, function* () {
      const missedAt = this.missedAt.get(key)
      if (missedAt !== undefined && performance.now() - missedAt < afterMiss.pauseMillis) return this.live(key)
      const seen = new Set<Dialed>()
      const limit = missedAt === undefined ? maxDials : afterMiss.dials
      let [dials, failures] = [0, 0]
      for (; !this.live(key) && dials < limit && dials - failures - seen.size < maxRepeats; dials++) {
        const exit = yield* Effect.exit(this.dial)
        if (Exit.isSuccess(exit) && exit.value?.server.place === place) return exit.value
        if (Exit.isSuccess(exit)) seen.add(exit.value)
        else if (++failures === maxFailedDials) return undefined
      }
      if (!this.live(key) && seen.size > 0) this.rememberMiss(key)
      return this.live(key)
    })
  }

  private rememberMiss(key: string): void {
    if (this.missedAt.size >= maxOpen) this.missedAt.clear()
    this.missedAt.set(key, performance.now())
  }

  /** Opens the connection before it is needed, since by then the server may have no room for it. */
  private reopen(key: string): Effect.Effect<void> {
    return Effect.suspend(() => {
      if (this.reopening.has(key)) return Effect.void
      this.reopening.add(key)
      const [place] = JSON.parse(key) as [string]
      const settled = Effect.suspend(() =>
        this.keepAlive.isWatched(key)
          ? Effect.map(this.reach(key, place), (found) => found !== undefined)
          : Effect.succeed(true)
      )
      return settled.pipe(
        Effect.repeat({ schedule: reopenSchedule, until: (done) => done }),
        Effect.ensuring(Effect.sync(() => this.reopening.delete(key))),
        Effect.asVoid
      )
    })
  }

  /** Opens one connection for all who ask at once. It goes on if they stop waiting. */
  private readonly dial: Effect.Effect<Dialed, Driver.Failure> = Effect.flatMap(Effect.fiberId, (fiberId) => {
    if (this.state === "Closed") return Effect.fail(shutDown())
    if (this.#dialing !== undefined) return Deferred.await(this.#dialing)
    const result = (this.#dialing = Deferred.unsafeMake<Dialed, Driver.Failure>(fiberId))
    const finish = (exit: Exit.Exit<Dialed, Driver.Failure>) => {
      this.#dialing = undefined
      Deferred.unsafeDone(result, exit)
    }
    this.fork(Effect.map(Effect.exit(this.connect()), finish))
    return Deferred.await(result)
  })

  private connect(): Effect.Effect<Dialed, Driver.Failure> {
    const [route, settings] = [this.route, this.#settings]
    const options = { keepAliveInitialDelay: 60_000, ...settings.connection, multipleStatements: true }
    let opened: Wire | undefined
    const own = (wire: Wire) => {
      for (const other of this.#wires) if (other.failure !== undefined) this.#wires.delete(other)
      this.#wires.add((opened = wire))
    }
    return Effect.gen(this, function* () {
      const wire = yield* logIn(settings, options, own)
      const peer = yield* findPeer(wire, route)
      if (wire.failure !== undefined) return yield* Effect.fail(wire.failure)
      if (this.state !== "Closed") this.state = peer === undefined ? "Anonymous" : "Ready"
      if (peer === undefined) return void wire.close()
      return this.adopt(
        new KillConnection(wire, peer.server, { route, timeout: settings.killTimeout, fork: this.fork })
      )
    }).pipe(
      Effect.timeoutFail({
        duration: settings.connectTimeout,
        onTimeout: () => lost("ETIMEDOUT", "The server did not complete the login in time.")
      }),
      Effect.tapError((failure) =>
        Effect.sync(() => {
          if (isFull(failure) && this.state === "Ready" && this.#open.size === 0) this.state = "Seatless"
        })
      ),
      Effect.onError(() => Effect.sync(() => opened?.close()))
    )
  }

  private adopt(connection: KillConnection): KillConnection {
    const { server, wire } = connection
    const key = keyOf({ server, user: userOf(wire) })
    const existing = this.live(key)
    if (existing !== undefined) {
      wire.close()
      return existing
    }
    const unused = Array.from(this.#open).filter(([other]) => !this.keepAlive.isWatched(other))
    for (const [other, held] of unused) if (held.server.place === server.place && !held.wire.isBusy) this.drop(other)
    if (this.#open.size >= maxOpen) this.drop(unused[0]?.[0] ?? (this.#open.keys().next().value as string))
    this.#open.set(key, connection)
    this.missedAt.delete(key)
    wire.onLost = () => {
      if (this.#open.get(key) === connection) this.#open.delete(key)
      // The wait lets links that died with it be noticed, and paces a server that drops every connection.
      this.fork(Effect.delay(this.reopen(key), reopenDelay))
    }
    return connection
  }
}
