import { type Driver, textRequest } from "@effect-fanout/core/internal"
import { Effect } from "effect"
import { constVoid } from "effect/Function"
import { clusterCommands } from "../cluster/commands.js"
import type { Settings } from "../config/settings.js"
import type { Victim } from "../kill/killConnection.js"
import { findHomeZone } from "../values/sessionZone.js"
import { isFull, isRefusal, lost, neverSent } from "../wire/failure.js"
import { logIn } from "../wire/login.js"
import { realPause } from "../wire/pause.js"
import type { Part } from "../wire/result.js"
import { statusFlags } from "../wire/resultEnds.js"
import { makeValve } from "../wire/valve.js"
import type { Sink, Wire } from "../wire/wire.js"
import type { Host } from "./host.js"
import { cannotCancel, findProof, learnFrom, takeLock, warnOfNoCancel } from "./killProof.js"
import { Experience, Planner } from "./planner.js"
import { makeSchemaMarks } from "./schemaMarks.js"
import { type Done, Sender } from "./sender.js"
import { effectsQuery, noSchema, restore, type Session, setUp, useSchema } from "./setup.js"
import { namesTableWithoutTransactions } from "./tableEngines.js"

/** The server frees a seat a moment after its socket has closed. These are the pauses before each login for it. */
const seatPauses = [10, 50, 200]

const notConnected = (): Driver.Failure => lost("CONNECTION_CLOSED", "The connection is not open.")

interface Connected {
  readonly session: Session
  readonly sender: Sender
  /** `undefined` if its statements cannot be cancelled. */
  readonly victim: Victim | undefined
}

/** A pooled connection. */
export class Link implements Driver.Link {
  // These two hold the password. Unlike `private`, `#` keeps them out of a session or a query that is printed.
  readonly #settings: Settings
  #wire: Wire | undefined
  /** It stays after the link's end, for the KILL that may follow. */
  private connected: Connected | undefined
  private closed = false
  private active = false
  private sentAt = 0
  /** Takes the link out of the host's count and watch. */
  private leave = constVoid
  private readonly markOf: (schema: string) => string

  constructor(
    settings: Settings,
    private readonly host: Host,
    private readonly onLost: () => void
  ) {
    this.#settings = settings
    this.markOf = makeSchemaMarks(settings.connection.database, settings.connection.maxPreparedStatements)
  }

  get id(): number {
    return Number(this.connected?.session.peer?.thread ?? this.#wire?.greeting.connectionId ?? 0)
  }

  get serverFlavor(): Driver.Flavor | undefined {
    return this.#wire?.flavor
  }

  get serverRun(): string | undefined {
    return this.connected?.session.peer?.server.boot
  }

  get serverId(): string | undefined {
    return this.connected?.session.peer?.server.place
  }

  get configuredSchema(): string | undefined {
    return this.#settings.connection.database
  }

  get serverReadOnly(): boolean | undefined {
    return this.connected?.session.peer?.readOnly
  }

  get cancelMode(): Driver.CancelMode {
    const victim = this.connected?.victim
    if (victim === undefined || this.host.killer?.isSeatless === true) return "none"
    if (victim.lock !== undefined) return "lock"
    return this.host.route.proxied || this.host.kills.byNumber === false ? "none" : "kill"
  }

  get takesMultipleStatements(): boolean {
    return this.#settings.connection.multipleStatements === true && this.host.route.takesMultipleStatements === true
  }

  get sharesRoundTrips(): boolean {
    return this.takesMultipleStatements && !this.host.route.proxied
  }

  get inTransaction(): boolean {
    return this.has(statusFlags.inTransaction)
  }

  get autocommit(): boolean {
    return this.#wire === undefined || this.has(statusFlags.autocommit)
  }

  get sqlMode(): Driver.Link["sqlMode"] {
    const ansiQuotes = this.connected?.session.sqlModes.includes("ANSI_QUOTES") === true
    return { ansiQuotes, noBackslashEscapes: this.has(statusFlags.noBackslashEscapes) }
  }

  /** In MariaDB's Oracle mode, BEGIN starts a block. */
  get beginStatement(): string | undefined {
    return this.connected?.session.sqlModes.includes("ORACLE") === true ? "START TRANSACTION" : undefined
  }

  get effectsQuery(): string | undefined {
    return this.connected?.session.isTracked === true ? effectsQuery : undefined
  }

  readonly connect: Effect.Effect<void, Driver.Failure> = Effect.gen(this, function* () {
    const { host } = this
    const settings = this.#settings
    let unwatch = constVoid
    host.links++
    this.leave = () => {
      this.leave = constVoid
      host.links--
      unwatch()
    }
    if (host.killer !== undefined) yield* host.killer.ready
    const wire = yield* Effect.catchAll(this.logIn(), (failure) => this.takeSeat(failure))
    const session = yield* setUp(wire, settings, host.route)
    const victim = yield* this.findVictim(wire, session)
    const prepares = settings.prepares !== "never" && (yield* this.takesPrepared(wire)) ? settings.prepares : "never"
    const hasChosenZone = settings.variables.some(([name]) => name.toLowerCase() === "time_zone")
    const homeZone = (host.homeZone ??= yield* findHomeZone(wire, hasChosenZone))
    if (wire.failure !== undefined) return yield* Effect.fail(wire.failure)

    const readOnly = settings.variables.some(
      ([name, value]) => /^(transaction|tx)_read_only$/i.test(name) && /^(1|on|true)$/i.test(String(value))
    )
    const planner = new Planner(wire, {
      experience: (host.experience ??= new Experience(settings.connection.maxPreparedStatements)),
      prepares,
      homeZone,
      ansiQuotes: session.sqlModes.includes("ANSI_QUOTES"),
      schema: this.configuredSchema
    })
    const options = { peer: session.peer, planner, readOnly, lock: victim?.lock }
    const more = {
      markOf: this.markOf,
      joins: this.takesMultipleStatements,
      effectsQuery: session.isTracked ? effectsQuery : undefined,
      ownsVariables: session.isTracked && session.defaults?.hasInitConnect === false
    }
    this.connected = { session, victim, sender: new Sender(wire, { ...options, ...more }) }
    if (victim !== undefined && host.killer !== undefined) unwatch = host.killer.watch(victim, () => this.wasActive())
    wire.onLost = () => {
      this.leave()
      this.onLost()
    }
  }).pipe(
    Effect.mapError((failure): Driver.Failure => ({ ...failure, fate: "lost" })),
    Effect.onError(() => Effect.sync(() => this.close()))
  )

  readonly ping: Effect.Effect<void, Driver.Failure> = this.onWire((wire) =>
    wire.call((done) => wire.connection.ping(done))
  )

  readonly reset: Effect.Effect<void, Driver.Failure> = this.onWire((wire, { sender, session, victim }) =>
    Effect.gen(this, function* () {
      yield* wire.call((done) => wire.connection.reset(done))
      yield* restore(wire, this.#settings, this.host.route, session)
      sender.planner.reset()
      if (victim?.lock === undefined || (yield* takeLock(wire, victim.lock))) return
      return yield* Effect.fail(lost("LOCK_NOT_GRANTED", "The server did not grant a named lock."))
    }).pipe(
      // A session that is half set up may lack its lock or its schema.
      Effect.catchAll((failure) => this.abandon(wire, failure))
    )
  )

  readonly threadIsBusy: Effect.Effect<boolean | undefined> = Effect.suspend(() => {
    const victim = this.connected?.victim
    return (victim && this.host.killer?.threadIsBusy(victim)) ?? Effect.succeed(undefined)
  })

  readonly clusterCommands: Driver.ClusterCommands = clusterCommands(
    (use) => this.onWire(use),
    () => this.host.route.proxied
  )

  use(schema: string | undefined): Effect.Effect<void, Driver.Failure> {
    const name = schema ?? this.configuredSchema
    return this.onWire((wire, { sender }) =>
      name === undefined
        ? this.abandon(wire, noSchema())
        : Effect.flatMap(wire.script([useSchema(name)]), ({ failure }) =>
            failure ? Effect.fail(failure) : Effect.sync(() => void (sender.planner.schema = name))
          )
    )
  }

  send(request: Driver.Request, done: Done, overflow: () => void): void {
    if (request.maxRows === Infinity) return this.dispatch(request, done, undefined)
    const parts: Array<Part> = []
    let room = request.maxRows
    const row = (row: unknown, rows: Array<unknown>) => {
      if (--room >= 0) rows.push(row)
      else if (room === -1) {
        for (const part of parts) if (Array.isArray(part)) part.length = 0
        overflow()
      }
    }
    this.dispatch(request, done, { parts, row })
  }

  mayKeepWrites(schema: string | undefined, statements: ReadonlyArray<string>): Effect.Effect<boolean> {
    return namesTableWithoutTransactions(this.#settings, schema, statements)
  }

  together(sends: () => void, begun?: () => void, heldUp?: () => void): void {
    const sender = this.connected?.sender
    if (sender === undefined) return sends()
    sender.together(() => {
      // The server answers each statement of a text as it ends, and this one takes no time.
      if (begun !== undefined) sender.send({ request: textRequest("DO 0"), done: begun })
      sends()
    }, heldUp)
  }

  newBorrower(holdsOn: boolean): void {
    this.connected?.sender.leftovers.newBorrower(holdsOn)
  }

  stream(request: Driver.Request, done: Done, row: (row: unknown) => void): Driver.Flow {
    const valve = this.connected && this.#wire && makeValve(this.#wire)
    this.dispatch(request, done, { parts: [], row }, () => valve?.remove())
    return valve ?? { pause: constVoid, resume: constVoid }
  }

  kill(target: "query" | "connection", patient = false): Effect.Effect<Driver.KillResult> {
    return Effect.suspend(() => {
      const victim = this.connected?.victim
      const { host } = this
      if (victim === undefined || host.killer === undefined) return Effect.succeed("refused")
      return Effect.flatMap(host.killer.kill(victim, target, patient), (attempt) => learnFrom(host, attempt))
    })
  }

  look(mayLockRows: boolean, done: (seen: Driver.Sighting) => void): void {
    this.host.lookout.look(this.connected?.victim, this.sentAt, mayLockRows, done)
  }

  close(): void {
    this.closed = true
    this.leave()
    this.#wire?.close()
  }

  private dispatch(request: Driver.Request, done: Done, sink: Sink | undefined, onAnswer?: () => void): void {
    this.active = true
    this.sentAt = performance.now()
    if (this.connected === undefined) process.nextTick(done, neverSent(notConnected()))
    else this.connected.sender.send({ request, done, sink, onAnswer })
  }

  private has(flag: number): boolean {
    return ((this.connected?.sender.status ?? this.#wire?.status ?? 0) & flag) !== 0
  }

  private wasActive(): boolean {
    const { active } = this
    this.active = false
    return active || this.#wire?.isBusy === true
  }

  private logIn(): Effect.Effect<Wire, Driver.Failure> {
    if (this.closed) return Effect.fail(notConnected())
    return logIn(this.#settings, this.#settings.connection, (wire) => {
      this.#wire = wire
      if (this.closed) wire.close()
    })
  }

  /** Where the server has room for only one connection, working without cancelling is better than not working. */
  private takeSeat(refusal: Driver.Failure): Effect.Effect<Wire, Driver.Failure> {
    const { killer, links } = this.host
    const isLast = isFull(refusal) && links === 1 && this.#settings.cancel !== "required"
    return (isLast && killer?.giveUpSeats() === true ? seatPauses : []).reduce<Effect.Effect<Wire, Driver.Failure>>(
      (before, millis) =>
        Effect.catchAll(before, (failure) =>
          isFull(failure) ? Effect.flatMap(realPause(millis), () => this.logIn()) : Effect.fail(failure)
        ),
      Effect.fail(refusal)
    )
  }

  private findVictim(wire: Wire, { peer }: Session): Effect.Effect<Victim | undefined, Driver.Failure> {
    const { host } = this
    const { killer } = host
    const required = this.#settings.cancel === "required"
    if (killer === undefined) return Effect.succeed(undefined)
    return Effect.gen(function* () {
      const proof = yield* findProof(wire, peer, host, killer, required)
      const seatless = killer.isSeatless ? "the server has no connection to spare for KILL" : undefined
      const whyNot = "whyNot" in proof ? proof.whyNot : seatless
      if (whyNot !== undefined) yield* required ? Effect.fail(cannotCancel(whyNot)) : warnOfNoCancel(host, whyNot)
      return "whyNot" in proof ? undefined : proof
    })
  }

  /** Some proxies refuse prepared statements. */
  private takesPrepared(wire: Wire): Effect.Effect<boolean, Driver.Failure> {
    const { host } = this
    if (!host.route.proxied || host.takesPrepared !== undefined) return Effect.succeed(host.takesPrepared ?? true)
    return Effect.matchEffect(
      wire.call((done) => wire.connection.execute("SELECT 1", [], done)),
      {
        onSuccess: () => Effect.succeed((host.takesPrepared = true)),
        // A proxy answers a command that it does not know with 1047.
        onFailure: (failure) =>
          failure.errno === 1461
            ? Effect.succeed(true)
            : isRefusal(failure) || failure.errno === 1047
              ? Effect.succeed((host.takesPrepared = false))
              : Effect.fail(failure)
      }
    )
  }

  private onWire<A>(
    use: (wire: Wire, connected: Connected) => Effect.Effect<A, Driver.Failure>
  ): Effect.Effect<A, Driver.Failure> {
    return Effect.suspend(() => {
      this.active = true
      return this.#wire && this.connected ? use(this.#wire, this.connected) : Effect.fail(notConnected())
    })
  }

  /** Gives the link up, and fails once `onLost` has been called. */
  private abandon(wire: Wire, failure: Driver.Failure): Effect.Effect<never, Driver.Failure> {
    return Effect.async((resume) => {
      const reason = { ...failure, fate: "lost" } as const
      wire.fail(reason)
      process.nextTick(resume, Effect.fail(reason))
    })
  }
}
