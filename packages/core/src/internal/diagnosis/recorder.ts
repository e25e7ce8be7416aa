// What is recorded of each statement that ends: OpenTelemetry's duration, and a log line if it was slow.
import { Effect } from "effect"
import type * as Driver from "../driver/driver.js"
import type { Attributes, Meter } from "../host/telemetry.js"
import type { Lender } from "../pool/lender.js"
import type { BackgroundTasks } from "../runtime/backgroundTasks.js"
import { masked } from "../sql/masked.js"

/** A database, a shard or a replica. */
export interface Place {
  readonly name?: string
  readonly background: BackgroundTasks
  readonly pool: Lender
  readonly attributes: Attributes
}

export const nameOf = ({ background, name }: Place): string => name ?? background.settings.name

export interface SlowStatement {
  readonly place: Place
  readonly sql: string
  readonly reply: Driver.Reply | undefined
  readonly streamed: number
  readonly waited: number
  readonly ran: number
}

const linesPerWindow = 10
const windowSeconds = 10
/** With a schema a tenant, a series for each would grow without bound. */
const mostSchemas = 100

const errorOf = (reply: Driver.Reply | undefined): string | undefined =>
  reply?._tag === "Result" ? undefined : String(reply?.errno ?? reply?.code ?? "_OTHER")

const annotationsOf = ({ place, ran, reply, sql, streamed, waited }: SlowStatement): Record<string, unknown> => ({
  statement: masked(sql),
  database: nameOf(place),
  waitMillis: Math.round(waited),
  runMillis: Math.round(ran),
  ...(reply?._tag === "Result"
    ? {
        rows: streamed || (Array.isArray(reply.raw) && reply.raw.length) || reply.affectedRows,
        usedNoIndex: reply.usedNoIndex
      }
    : { error: reply === undefined ? "unanswered" : errorOf(reply) })
})

const timeOf = ({ ran, waited }: SlowStatement): number => waited + ran

class Recorder {
  private readonly successes = new WeakMap<Attributes, Meter>()
  private readonly schemas = new Set<unknown>()
  private flood: { count: number; slowestUnlogged: SlowStatement | undefined } | undefined

  constructor(private readonly background: BackgroundTasks) {
    background.atStop(() => this.sumUp())
  }

  measure({ attributes }: Place, link: Driver.Link, reply: Driver.Reply | undefined, millis: number): void {
    const succeeded = reply?._tag === "Result"
    let meter = succeeded ? this.successes.get(attributes) : undefined
    if (meter === undefined) {
      const schema = attributes["db.namespace"]
      if (this.schemas.size < mostSchemas) this.schemas.add(schema)
      meter = this.background.metrics.durations({
        "db.system.name": link.serverFlavor ?? "mysql",
        "db.namespace": this.schemas.has(schema) ? schema : undefined,
        "server.address": attributes["server.address"],
        "server.port": attributes["server.port"],
        "db.response.status_code": succeeded ? undefined : reply?.errno,
        "error.type": errorOf(reply)
      })
      if (succeeded) this.successes.set(attributes, meter)
    }
    meter(millis / 1000)
  }

  logSlow(slow: SlowStatement): void {
    if (this.flood === undefined) this.background.timer(windowSeconds * 1000, () => this.sumUp())
    const flood = (this.flood ??= { count: 0, slowestUnlogged: undefined })
    if (++flood.count <= linesPerWindow) this.warn("A statement was slow.", annotationsOf(slow))
    else if (timeOf(slow) >= timeOf(flood.slowestUnlogged ?? slow)) flood.slowestUnlogged = slow
  }

  private sumUp(): void {
    const { flood } = this
    this.flood = undefined
    if (flood?.slowestUnlogged === undefined) return
    const omitted = flood.count - linesPerWindow
    const message = `${omitted} more statements were slow within ${windowSeconds} seconds. This was the slowest.`
    this.warn(message, { ...annotationsOf(flood.slowestUnlogged), omitted })
  }

  private warn(message: string, annotations: Record<string, unknown>): void {
    this.background.fork(Effect.annotateLogs(Effect.logWarning(message), annotations))
  }
}

const recorders = new WeakMap<BackgroundTasks, Recorder>()

export const recorderOf = (background: BackgroundTasks): Recorder => {
  let recorder = recorders.get(background)
  if (recorder === undefined) recorders.set(background, (recorder = new Recorder(background)))
  return recorder
}
