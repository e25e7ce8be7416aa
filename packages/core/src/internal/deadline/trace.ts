// Spans without a fiber, for the paths that run on callbacks.
import type { Tracer } from "effect"
import { type Clock, Exit, Option } from "effect"
import * as Host from "../host/fibers.js"
import type { Attributes } from "../host/telemetry.js"
import * as Telemetry from "../host/telemetry.js"

export class Trace {
  static of(fiber: Host.Running, clock: Clock.Clock): Trace | undefined {
    return Telemetry.isTraced(fiber) ? new Trace(Telemetry.tracingOf(fiber), clock) : undefined
  }

  private constructor(
    private readonly tracing: Telemetry.Tracing,
    private readonly clock: Clock.Clock
  ) {}

  start(name: string, parent: Tracer.AnySpan | undefined, attributes: Attributes, kind?: Tracer.SpanKind): Tracer.Span {
    while (parent !== undefined && Telemetry.isSkipped(parent)) {
      parent = parent._tag === "Span" ? Option.getOrUndefined(parent.parent) : undefined
    }
    const above = Option.fromNullable(parent)
    const span = this.tracing.span(name, above, this.now(), kind ?? "internal")
    for (const [key, value] of [...this.tracing.annotations, ...Object.entries(attributes)]) span.attribute(key, value)
    return span
  }

  statementName(attributes: Attributes): string {
    return this.tracing.statementName(attributes)
  }

  connected(span: Tracer.Span): void {
    if (!this.tracing.recordsWait || !this.tracing.timed) return
    span.attribute("db.client.connection.wait_time_ms", Number(this.now() - span.status.startTime) / 1e6)
  }

  /** A success is recorded without its value, which holds the user's rows. */
  end(span: Tracer.Span | undefined, exit: Exit.Exit<unknown, unknown>): void {
    if (span?.status._tag === "Started") span.end(this.now(), Exit.asVoid(exit))
  }

  private now(): bigint {
    return this.tracing.timed ? Host.wallNanos(this.clock) : 0n
  }
}
