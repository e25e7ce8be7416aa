import { Effect } from "effect"
import type {
  CancelMode,
  ClusterCommands,
  Failure,
  Flavor,
  Flow,
  KillResult,
  Link,
  Reply,
  Request,
  Sighting
} from "../../internal/driver/driver.js"
import { notRunning } from "../../internal/diagnosis/causes.js"
import type { Ask } from "./extension.js"
import { errnos, linkFailure, serverFailure } from "./failures.js"
import { buffered, type Inbox, streamed } from "./inbox.js"
import { sendKill } from "./kill.js"
import { endsInCommit, ledgerOperationOf } from "./ledgerSql.js"
import type { Breach, Command, Kill, Live, Statement } from "./record.js"
import type { CommandFault } from "./script.js"
import type { Server } from "./server.js"
import type { Thread } from "./thread.js"
import { type Cancel, millis } from "./timeline.js"

const ok: Reply = { _tag: "Result", raw: undefined, affectedRows: 0, insertId: 0, warnings: 0 }
const connectionLost = () => linkFailure("lost", "PROTOCOL_CONNECTION_LOST")

/** Statements in one round trip. The server runs none after one that has failed. */
interface Text {
  readonly members: Array<{ readonly pending: Pending; readonly statement: Live<Statement> }>
  readonly arrivals: Array<() => void>
}

/** A command that has no answer yet. */
interface Pending {
  /** The statements that were sent together with it. */
  readonly text: Text | undefined
  readonly done: (reply: Reply) => void
  /** Set when its reply is ready, which then waits only for those before it. */
  arrived?: () => void
}

/** The client's end of a connection. It knows only what has reached it, and logs every breach of the contract. */
export class FakeLink implements Link {
  id = 0
  inTransaction = false
  autocommit = true
  serverId: string | undefined
  serverReadOnly: boolean | undefined
  readonly serverFlavor: Flavor
  readonly cancelMode: CancelMode
  readonly takesMultipleStatements: boolean
  private state: "new" | "open" | "closed" = "new"
  private thread: Thread | undefined
  private readonly pending: Array<Pending> = []
  /** What the pending commands wait for. */
  private readonly waits: Array<Cancel> = []
  private gathering: Text | undefined
  private lastStatement: number | undefined
  private unacknowledgedKills = 0

  constructor(
    private readonly server: Server,
    private readonly onLost: () => void
  ) {
    this.serverFlavor = server.traits.flavor ?? "mysql"
    this.cancelMode = server.traits.cancelMode
    this.takesMultipleStatements = server.traits.multipleStatements
  }

  get sharesRoundTrips(): boolean {
    return this.takesMultipleStatements
  }

  get clusterCommands(): ClusterCommands | undefined {
    return this.server.extensions.find((one) => one.clusterCommands)?.clusterCommands?.(this.ask)
  }

  get threadIsBusy(): Effect.Effect<boolean | undefined> {
    return Effect.async((resume) => {
      const { server } = this
      server.toServer(() => {
        const busy = server.state === "up" && this.cancelMode !== "none" ? this.thread?.busy : undefined
        server.toClient(() => resume(Effect.succeed(busy)))
      })
    })
  }

  get connect(): Effect.Effect<void, Failure> {
    return this.command("connect", undefined, (pending, fault, command) => {
      const { server } = this
      const refuse = (failure: Failure) => {
        server.onCrash.delete(crashed)
        server.toClient(() => this.drop({ ...failure, fate: "lost" }))
      }
      const crashed = () => refuse(linkFailure("lost", "ECONNREFUSED"))
      if (server.state !== "up") return crashed()
      server.onCrash.add(crashed)
      this.wait(millis(fault.delay), () => {
        if (!server.onCrash.delete(crashed) || this.state === "closed") return
        if (fault.drop === true) return crashed()
        const full = server.threads.size >= (server.faults.connectionLimit ?? Infinity)
        const error = full ? errnos.tooManyConnections : fault.error
        if (error !== undefined) return refuse(serverFailure(error))
        const thread = (this.thread = server.accept(() => server.toClient(() => this.lose())))
        command.connection = thread.id
        this.serverId = `${server.name}, term ${thread.term}`
        this.serverReadOnly = thread.readOnly
        this.reply(pending, thread, ok)
      })
    })
  }

  get configuredSchema(): string | undefined {
    return this.server.schema
  }

  get ping(): Effect.Effect<void, Failure> {
    return this.onThread("ping", undefined, () => true)
  }

  get reset(): Effect.Effect<void, Failure> {
    return this.onThread("reset", undefined, ({ session }) => {
      // No command takes a connection back to having no schema.
      if (this.server.schema === undefined && session.schema !== undefined) return false
      session.reset(this.server.schema)
      return true
    })
  }

  use(name: string | undefined): Effect.Effect<void, Failure> {
    const schema = name ?? this.server.schema
    return this.onThread("use", schema, ({ session }) => (session.schema = schema) !== undefined)
  }

  send(request: Request, done: (reply: Reply) => void, overflow: () => void): void {
    this.run(request, done, buffered(request, overflow))
  }

  together(sends: () => void, begun?: () => void): void {
    if (begun !== undefined) this.server.toServer(() => this.server.toClient(begun))
    if (this.gathering !== undefined) return sends()
    const text: Text = (this.gathering = { members: [], arrivals: [] })
    sends()
    this.gathering = undefined
    if (text.members.length > 1 && !this.takesMultipleStatements) this.breach("busy", "several statements in one text")
    this.server.toServer(() => text.arrivals.forEach((arrive) => arrive()))
  }

  mayKeepWrites(): Effect.Effect<boolean> {
    return Effect.sync(() => this.server.state === "up" && this.thread?.session.keptWrites === true)
  }

  stream(request: Request, done: (reply: Reply) => void, row: (row: unknown) => void): Flow {
    const inbox = streamed(request, (value) => this.state === "open" && row(value))
    this.run(request, done, inbox)
    return inbox.flow
  }

  look(_mayLockRows: boolean, done: (seen: Sighting) => void): void {
    const { server } = this
    if (this.cancelMode === "none")
      return done({ _tag: "Unknown", reason: "unsupported", message: "FakeServer takes no KILL." })
    server.toServer(() => {
      const seen = this.thread?.sighting ?? notRunning
      server.toClient(() => done(seen))
    })
  }

  kill(target: "query" | "connection"): Effect.Effect<KillResult> {
    return Effect.async((resume) => {
      const { server } = this
      const unknown = { hit: undefined, receivedAt: undefined, answeredAt: undefined, result: undefined }
      const kill: Live<Kill> = { _tag: "Kill", ...this.entry(), target, aimedAt: this.lastStatement, ...unknown }
      let waiting = true
      server.log.push(kill)
      this.unacknowledgedKills++
      sendKill(server, this.thread, kill, (result) => {
        if (!waiting) return
        waiting = false
        kill.result = result
        kill.answeredAt = server.time.now()
        if (result !== "doubt") this.unacknowledgedKills--
        resume(Effect.succeed(result))
      })
      return Effect.sync(() => (waiting = false))
    })
  }

  close(): void {
    if (this.state === "closed") return
    this.log("close", undefined)
    this.drop(connectionLost())
    this.server.toServer(() => this.thread?.hangUp(false))
  }

  private run(request: Request, done: (reply: Reply) => void, inbox: Inbox) {
    const { params, prepared, sql } = request
    const pending = this.claim(sql, (reply) => done(inbox.complete(reply)))
    if (pending === undefined) return
    const { server } = this
    const operation = ledgerOperationOf(sql)
    const statement: Live<Statement> = {
      _tag: "Statement",
      ...this.entry(),
      sql,
      params,
      prepared,
      ...(operation !== undefined && !endsInCommit(operation) && { ledger: true }),
      schema: this.thread?.session.schema,
      transaction: undefined,
      isolation: undefined,
      receivedAt: undefined,
      endedAt: undefined,
      status: "sent",
      errno: undefined,
      applied: "no"
    }
    server.log.push(statement)
    this.lastStatement = statement.id
    const { text } = pending
    if (text !== undefined) statement.roundTrip = text.members[0]?.statement.id ?? statement.id
    text?.members.push({ pending, statement })
    const arrive = () => {
      if (statement.status === "skipped") return
      const thread = this.reach()
      if (thread === undefined) return void (statement.status = "dropped")
      thread.run(statement, request, {
        columns: (columns) => server.toClient(() => this.state === "open" && request.columns?.(columns)),
        rows: (rows, more) => server.toClient(() => this.state === "open" && inbox.take(rows, more)),
        reply: (reply, delay) => {
          if (reply._tag === "Failure") this.skipAfter(statement, text)
          this.reply(pending, thread, reply, delay)
        }
      })
    }
    if (text === undefined) server.toServer(arrive)
    else text.arrivals.push(arrive)
  }

  private skipAfter(failed: Statement, text: Text | undefined) {
    for (const { statement } of text?.members ?? []) if (statement.id > failed.id) statement.status = "skipped"
  }

  /** The statements that a failure has skipped hear of it first. */
  private dismissSkipped(text: Text | undefined) {
    const members = text?.members.filter(({ pending }) => this.pending.includes(pending)) ?? []
    this.pending.splice(0, members.length)
    for (const { pending } of members) pending.done({ ...linkFailure("unsent", "SKIPPED"), skipped: true })
  }

  private breach(breach: Breach["breach"], sent: string) {
    this.server.log.push({ _tag: "Breach", ...this.entry(), breach, sent })
  }

  /** A command for an open connection. `apply` gives false when it cannot be done, which costs the link. */
  private onThread(name: "ping" | "reset" | "use", schema: string | undefined, apply: (thread: Thread) => boolean) {
    return this.command(name, schema, (pending, fault) =>
      this.wait(millis(fault.delay), () => {
        const thread = this.reach()
        if (thread === undefined) return
        if (fault.error !== undefined) this.reply(pending, thread, serverFailure(fault.error))
        else if (fault.drop !== true && apply(thread)) this.reply(pending, thread, ok)
        else thread.hangUp(true)
      })
    )
  }

  private readonly ask: Ask = (name, arrive) =>
    Effect.async((resume) => {
      let value: unknown
      const pending = this.claim(name, (reply) =>
        resume(reply._tag === "Result" ? Effect.succeed(value as never) : Effect.fail(reply))
      )
      if (pending === undefined) return
      this.server.toServer(() => {
        const thread = this.state === "closed" ? undefined : this.reach()
        if (thread === undefined) return
        const cancel = arrive(thread, (answer) => {
          value = answer
          this.reply(pending, thread, ok)
        })
        if (cancel !== undefined) this.waits.push(cancel)
      })
    })

  private command(
    name: "connect" | "ping" | "reset" | "use",
    schema: string | undefined,
    arrive: (pending: Pending, fault: CommandFault, command: Live<Command>) => void
  ) {
    return Effect.async<void, Failure>((resume) => {
      const pending = this.claim(name, (reply) => resume(reply._tag === "Result" ? Effect.void : Effect.fail(reply)))
      if (pending === undefined) return
      const command = this.log(name, schema)
      const chosen = this.server.faults[name]
      const fault = (typeof chosen === "function" ? chosen({ ...command }) : chosen) ?? {}
      this.server.toServer(() => arrive(pending, fault, command))
    })
  }

  /** Adds a command to the pending ones, or fails it as unsent. */
  private claim(sent: string, done: (reply: Reply) => void): Pending | undefined {
    const text = this.gathering
    const refuse = (code: string) => {
      this.server.time.soon(() => done(linkFailure("unsent", code)))
      return undefined
    }
    if (this.state === "closed") return refuse("PROTOCOL_CONNECTION_LOST")
    const busy = this.pending.some((other) => text === undefined || other.text !== text)
    if (busy || (this.state === "new" && sent !== "connect")) {
      this.breach(busy ? "busy" : "unconnected", sent)
      return refuse("FakeServer saw a breach of the driver's contract")
    }
    if (this.unacknowledgedKills > 0) this.breach("unacknowledgedKill", sent)
    if (this.pending.length === 0) this.waits.length = 0
    const pending = { text, done }
    this.pending.push(pending)
    return pending
  }

  /** The thread, if its socket is still open at the server. If not, the client now finds out. */
  private reach() {
    if (this.thread?.open === true) return this.thread
    return void this.server.toClient(() => this.lose())
  }

  private wait(delay: number, task: () => void) {
    if (delay === 0) task()
    else if (this.state !== "closed") this.waits.push(this.server.time.after(delay, task))
  }

  /** A reply carries the session's state as it was when the server sent it, however late it arrives. */
  private reply(pending: Pending, thread: Thread, reply: Reply, delay = 0) {
    const { autocommit, inTransaction } = thread.session
    const arrive = () => {
      pending.arrived = () => {
        this.state = "open"
        this.id = thread.threadId
        this.autocommit = autocommit
        this.inTransaction = inTransaction
        if (reply._tag === "Failure") this.dismissSkipped(pending.text)
        pending.done(this.flavored(reply))
      }
      while (this.pending[0]?.arrived !== undefined) this.pending.shift()?.arrived?.()
    }
    this.wait(delay, () => this.server.toClient(arrive))
  }

  /** Without a flavour of its own, the fake lets a script use the error numbers of both. */
  private flavored(reply: Reply): Reply {
    const { flavor } = this.server.traits
    return reply._tag === "Failure" && flavor !== undefined ? { ...reply, flavor } : reply
  }

  private lose() {
    const wasOpen = this.state === "open"
    this.drop(connectionLost())
    if (wasOpen) this.onLost()
  }

  private drop(failure: Failure) {
    this.state = "closed"
    for (const cancel of this.waits.splice(0)) cancel()
    for (const { done } of this.pending.splice(0)) this.server.time.soon(() => done(failure))
  }

  private entry() {
    return this.server.entry(this.thread?.id ?? 0)
  }

  private log(command: Command["command"], schema: string | undefined) {
    const entry: Live<Command> = { _tag: "Command", ...this.entry(), command, schema }
    this.server.log.push(entry)
    return entry
  }
}
