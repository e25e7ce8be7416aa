// Spans without a fiber, for the paths that run on callbacks.
import { Chunk, type Clock, Context, DefaultServices, Exit, type Fiber, FiberRef, Option, Tracer } from "effect"

export type Attributes = Readonly<Record<string, unknown>>

/** Nobody can read the spans of Effect's built-in tracer, so we do not pay for them. */
const builtIn = Context.get(DefaultServices.liveServices, Tracer.Tracer)

export const isTraced = (fiber: Fiber.RuntimeFiber<unknown, unknown>): boolean =>
  fiber.currentTracer !== builtIn && fiber.getFiberRef(FiberRef.currentTracerEnabled)

export class Trace {
  private readonly tracer: Tracer.Tracer
  private readonly timed: boolean
  private readonly links: ReadonlyArray<Tracer.SpanLink>
  private readonly annotations: Iterable<readonly [string, unknown]>

  static of(fiber: Fiber.RuntimeFiber<unknown, unknown>, clock: Clock.Clock): Trace | undefined {
    return isTraced(fiber) ? new Trace(fiber, clock) : undefined
  }

  private constructor(
    fiber: Fiber.RuntimeFiber<unknown, unknown>,
    private readonly clock: Clock.Clock
  ) {
    this.tracer = fiber.currentTracer
    this.timed = fiber.getFiberRef(FiberRef.currentTracerTimingEnabled)
    this.links = Chunk.toReadonlyArray(fiber.getFiberRef(FiberRef.currentTracerSpanLinks))
    this.annotations = fiber.getFiberRef(FiberRef.currentTracerSpanAnnotations)
  }

  start(name: string, parent: Tracer.AnySpan | undefined, attributes: Attributes, kind?: Tracer.SpanKind): Tracer.Span {
    while (parent !== undefined && Context.get(parent.context, Tracer.DisablePropagation)) {
      parent = parent._tag === "Span" ? Option.getOrUndefined(parent.parent) : undefined
    }
    const above = Option.fromNullable(parent)
    const span = this.tracer.span(name, above, Context.empty(), this.links, this.now(), kind ?? "internal")
    for (const [key, value] of [...this.annotations, ...Object.entries(attributes)]) span.attribute(key, value)
    return span
  }

  /** A success is recorded without its value, which holds the user's rows. */
  end(span: Tracer.Span | undefined, exit: Exit.Exit<unknown, unknown>): void {
    if (span?.status._tag === "Started") span.end(this.now(), Exit.asVoid(exit))
  }

  private now(): bigint {
    return this.timed ? this.clock.unsafeCurrentTimeNanos() : 0n
  }
}
