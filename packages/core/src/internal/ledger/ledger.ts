// A row that commits with each transaction, so that a lost COMMIT can be resolved.
import { Duration, Effect, Either, Exit, Predicate } from "effect"
import type { Rejected, SqlError } from "../../Errors.js"
import type { Verdict } from "../../Verdict.js"
import { toBudget, toMillis } from "../runtime/budget.js"
import { type Names, unknownOption } from "../runtime/optionNames.js"
import type { Caller } from "../deadline/caller.js"
import { remaining } from "../deadline/deadlineNode.js"
import { currentRecorder, type Recorder } from "../deadline/recorder.js"
import * as Host from "../host/fibers.js"
import { type Fault, invalid } from "../outcome/errors.js"
import { committed } from "../outcome/verdict.js"
import type { BackgroundTasks, Cancel } from "../runtime/backgroundTasks.js"
import type { LedgerOptions, Options } from "../runtime/options.js"
import type { PooledConnection } from "../pool/pooledConnection.js"
import type { Target } from "../routing/target.js"
import type { Ask } from "../transaction/control.js"
import type { Savepoint } from "../transaction/savepoint.js"
import { Pruner } from "./pruner.js"
import { resolveNow, resolveWithinBudget } from "./resolver.js"
import { findSite, type Site, type TableName, withAdvice } from "./site.js"
import { defaultTable, quote, statements } from "./table.js"
import { formatId, parseId, randomHex, rowIdOf, type TransactionId } from "./transactionId.js"

/** How long a table's form, its token and the server's clock are trusted, in milliseconds. */
const siteLifetime = 600_000
const mostSites = 10_000
/** How long a COMMIT may be silent before we ask whether the server is still at work on it. */
const longestSilence = 1000
const shortestSilence = 20

const asLedger =
  (recorder: Recorder): Recorder =>
  (event) =>
    recorder(event._tag === "Sent" ? { ...event, detail: "ledger" } : event)

/** One transaction's part in the ledger. One that wrote nothing has no row, and needs none to count as committed. */
export class Entry {
  private resolving = false
  private stop: Cancel | undefined
  /** The timeline of the COMMIT, which shows its resolution too. */
  private recorder: Recorder | undefined

  constructor(
    private readonly ledger: Ledger,
    private readonly target: Target,
    private readonly savepoint: Savepoint,
    private readonly connection: PooledConnection,
    private readonly row: { readonly table: string; readonly id: TransactionId } | undefined
  ) {
    savepoint.record.identify = row && (() => formatId(row.id))
  }

  /** The row travels with the COMMIT, unless the host takes one statement at a time. */
  commitText(ask: Ask): Effect.Effect<string, Fault> {
    const { row } = this
    if (row === undefined) return Effect.succeed("COMMIT")
    const insert = statements.record(row.table, rowIdOf(row.id), row.id.time)
    if (this.connection.link.takesMultipleStatements === true) return Effect.succeed(`${insert}; COMMIT`)
    return Effect.mapBoth(ask(insert), { onFailure: (fault) => this.explain(fault), onSuccess: () => "COMMIT" })
  }

  explain(fault: Fault): Fault {
    return this.row === undefined ? fault : this.ledger.explain(this.row.table, fault)
  }

  /**
   * If the thread is idle, the COMMIT or its reply is stuck on the way, and closing the link starts the resolution.
   * It must be idle twice, since on a busy machine one question can overtake the COMMIT, or its answer the reply.
   * Where nobody can tell, we assume so after a long silence, for a caller who has a deadline to meet.
   */
  watch(caller: Caller, silentFor = 0, wasIdle = false): void {
    const { connection, target } = this
    this.recorder = caller.recorder
    const { threadIsBusy = Effect.succeed(undefined) } = connection.link
    const left = toMillis(remaining(caller.node, Host.nanos(caller.clock)))
    const pause = wasIdle ? shortestSilence : Math.min(longestSilence, Math.max(left / 3, shortestSilence))
    const presumedBusy = left === Infinity || silentFor + pause < longestSilence
    const stop = (this.stop = target.background.timer(pause, () =>
      target.background.fork(Effect.timeout(threadIsBusy, longestSilence), (busy) => {
        if (this.stop !== stop) return
        const idle = Exit.isSuccess(busy) && !(busy.value ?? presumedBusy)
        if (idle && wasIdle) connection.close()
        else this.watch(caller, silentFor + pause, idle)
      })
    ))
  }

  stopWatching(): void {
    this.stop?.()
    this.stop = undefined
  }

  /** Settles the transaction's record, in the background. */
  resolve(): void {
    const { row, savepoint, target } = this
    if (this.resolving) return
    this.resolving = true
    this.stopWatching()
    if (row === undefined) return savepoint.settle("Applied")
    const recorded = Host.locally(currentRecorder, () => this.recorder && asLedger(this.recorder))
    target.background.fork(recorded(resolveWithinBudget(target, row.table, row.id)), (exit) => {
      const proof = Exit.isSuccess(exit) ? exit.value : "Unknown"
      if (proof === "Unknown") {
        target.background.metrics.unknownOutcomes(1)
        this.ledger.forget(row.table)
      }
      savepoint.settle(proof)
    })
  }
}

export class Ledger {
  private readonly sites = new Map<string, Site>()
  private readonly pruner: Pruner

  constructor(
    private readonly background: BackgroundTasks,
    readonly named: TableName,
    keep: number
  ) {
    this.pruner = new Pruner(background, keep)
  }

  /** A table that cannot be used is no error yet, since the transaction may turn out to write nothing. */
  siteOf(target: Target, connection: PooledConnection, ask: Ask): Effect.Effect<Site | Fault, Fault> {
    const { background, named, sites } = this
    const { link, openedAt } = connection
    const key = `${link.serverId ?? `${link.id}@${openedAt}`}\0${link.serverRun}\0${named.schema ?? target.schema ?? ""}`
    const known = sites.get(key)
    if (known !== undefined && background.now() - known.seenAt < siteLifetime) return Effect.succeed(known)
    return Effect.matchEffect(
      findSite(ask, named, () => background.now()),
      {
        onFailure: (fault) =>
          connection.closed || fault._tag !== "SqlError" ? Effect.fail(fault) : Effect.succeed(fault),
        onSuccess: (site) => {
          if (sites.size >= mostSites) sites.clear()
          sites.set(key, site)
          this.pruner.add(site.table, target)
          return Effect.succeed(site)
        }
      }
    )
  }

  /** There is none once the server's transaction has ended by itself, since a row would then say nothing of the writes. */
  entryFor(
    target: Target,
    site: Site | Fault | undefined,
    savepoint: Savepoint,
    connection: PooledConnection
  ): Effect.Effect<Entry | undefined, Fault> {
    const { transaction, undoable } = savepoint
    if (!transaction.isOpen) return Effect.succeed(undefined)
    if (!transaction.hasWritten || site === undefined) {
      return Effect.succeed(new Entry(this, target, savepoint, connection, undefined))
    }
    if (!transaction.surelyWrote && connection.link.serverReadOnly === true) return Effect.succeed(undefined)
    if (site._tag !== "Site") return Effect.fail(site)
    const { home, lineage, schema, seenAt, table } = site
    const time = site.time + Math.floor(this.background.now() - seenAt)
    const id = { time, random: randomHex(), lineage, home, whole: undoable, schema }
    return Effect.succeed(new Entry(this, target, savepoint, connection, { table, id }))
  }

  /** An error that is about the table makes the next transaction look at it again. */
  explain(table: string, fault: Fault): Fault {
    const explained = withAdvice(table, fault)
    if (explained !== fault) this.forget(table)
    return explained
  }

  forget(table: string): void {
    for (const [key, site] of this.sites) if (site.table === table) this.sites.delete(key)
  }
}

/** All targets of one database share its background. */
const ledgers = new WeakMap<BackgroundTasks, Ledger>()

export const ledgerOf = ({ background }: Target): Ledger | undefined => ledgers.get(background)

export const needsLedger = (call: string): Rejected =>
  invalid(`${call} needs a ledger. Give the database ledger: true.`)

const optionNames: Names<LedgerOptions> = { keep: true, table: true }

export const addLedger = (option: Options["ledger"], background: BackgroundTasks): Effect.Effect<void, Rejected> => {
  if (option === undefined || option === false) return Effect.void
  if (option !== true && !Predicate.isRecord(option))
    return Effect.fail(invalid("ledger must be true, false or { table, keep }."))
  const { keep = "7 days", table = defaultTable }: LedgerOptions = option === true ? {} : option
  const unknown = option === true ? undefined : unknownOption("The ledger", option, optionNames)
  if (unknown !== undefined) return Effect.fail(unknown)
  const [, schema, name] = /^(?:([^.`\0]{1,64})\.)?([^.`\0]{1,64})$/.exec(table) ?? []
  if (name === undefined) {
    return Effect.fail(
      invalid('ledger.table must be "name" or "schema.name", unquoted, with 1 to 64 characters in each.')
    )
  }
  const checked = toBudget(keep, "ledger.keep")
  if (Either.isLeft(checked)) return Effect.fail(Host.leftOf(checked))
  // A budget treats more than 24 days as endless, so it only checks the input here.
  const millis = Math.ceil(Duration.toMillis(Duration.decode(keep)))
  if (millis <= 0) return Effect.fail(invalid("ledger.keep must be longer than zero."))
  const ledger = new Ledger(background, { schema, name }, millis > Number.MAX_SAFE_INTEGER ? Infinity : millis)
  return Effect.sync(() => void ledgers.set(background, ledger))
}

export const resolveId = (target: Target, transactionId: string): Effect.Effect<Verdict, SqlError | Rejected> => {
  const ledger = ledgerOf(target)
  if (ledger === undefined) return Effect.fail(needsLedger("db.resolve"))
  const id = parseId(String(transactionId).trim())
  if (id === undefined) return Effect.fail(invalid("This is no transactionId, or it is damaged.", "transactionId"))
  const table = quote(id.schema, ledger.named.name)
  return Effect.mapBoth(resolveNow(target, table, id), {
    onFailure: (fault) => withAdvice(table, fault) as SqlError | Rejected,
    onSuccess: (proof): Verdict =>
      proof === "Applied" ? committed : proof === "Unknown" ? { _tag: proof, transactionId } : { _tag: "NotApplied" }
  })
}
