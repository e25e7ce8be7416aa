// Deletes old rows in small batches. Any number of processes may do so at once.
import { Effect } from "effect"
import { race } from "../runtime/race.js"
import * as HostSql from "../host/sql.js"
import type { Fault } from "../outcome/errors.js"
import type { BackgroundTasks } from "../runtime/backgroundTasks.js"
import type { Target } from "../routing/target.js"
import { type Ask, withConnection } from "../transaction/control.js"
import { withAdvice } from "./site.js"
import { statements } from "./table.js"

const batchSize = 500
/** Milliseconds. A batch that waits for a lock is given up, so that it does not keep its own. */
const batchLimit = 2000
const longestInterval = 600_000

/** The horizon moves before the rows go, so that nobody takes a pruned row for one that was never written. */
const pruneBatch = (ask: Ask, table: string, keep: number): Effect.Effect<number, Fault> =>
  Effect.gen(function* () {
    const { rows } = yield* ask(statements.expired(table, keep, batchSize))
    if (rows.length === 0) return 0
    const horizon = Number(rows.at(-1)?.[1])
    const ids = rows.map(([id = ""]) => id)
    yield* ask(statements.advanceHorizon(table, horizon))
    return (yield* ask(statements.remove(table, ids, horizon))).affectedRows
  })

export class Pruner {
  private readonly tables = new Map<string, Target>()
  private isRunning = false

  constructor(
    private readonly background: BackgroundTasks,
    private readonly keep: number
  ) {}

  add(table: string, target: Target): void {
    this.tables.set(table, target)
    if (this.isRunning || this.keep === Infinity) return
    this.isRunning = true
    this.schedule(Math.min(this.interval, 1000))
  }

  private get interval(): number {
    return Math.min(Math.max(this.keep / 10, 100), longestInterval)
  }

  private schedule(millis: number): void {
    this.background.timer(millis, () => this.pruneNext([...this.tables]), true)
  }

  /** After a full batch it rests for as long as the batch took, and then takes its turn in the pool again. */
  private pruneNext(due: Array<readonly [string, Target]>): void {
    const { background } = this
    const next = due.pop()
    if (next === undefined) return this.schedule(this.interval)
    const [table, target] = next
    const startedAt = background.now()
    const batch = withConnection(target, (ask) =>
      race(pruneBatch(ask, table, this.keep), Effect.as(Effect.sleep(batchLimit), 0))
    )
    const noted = Effect.match(batch, {
      onFailure: (fault) => this.failed(table, fault),
      onSuccess: (count) => count === batchSize && due.push(next)
    })
    background.fork(noted, () => background.timer(background.now() - startedAt, () => this.pruneNext(due)))
  }

  private failed(table: string, fault: Fault): void {
    if (fault._tag !== "SqlError") return
    const kind = HostSql.kindOf(fault)
    if (kind === "unknownTable" || kind === "unknownDatabase") this.tables.delete(table)
    else if (!fault.retryable && kind !== "readOnly")
      this.background.warnOnce(`Old rows are not pruned. ${withAdvice(table, fault).message}`)
  }
}
