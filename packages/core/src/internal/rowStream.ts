// A statement's rows as a Stream. The socket is paused while the consumer is behind.
import { Chunk, Effect, Exit, Option, Stream } from "effect"
import { whenLive, withCaller } from "./caller.js"
import type { Source } from "./claim.js"
import type { Fault } from "./failure.js"
import { Job, type JobExit, type Spec } from "./job.js"
import { sourceFor } from "./target.js"

const bufferedRows = 512

class Reader {
  private job: Job | undefined
  private rows: Array<object> = []
  private exit: JobExit | undefined
  private wake: (() => void) | undefined

  constructor(
    private readonly spec: Spec,
    private readonly source: Source | undefined
  ) {}

  /** The statement starts at the first pull, since the scope's acquisition is out of a deadline's reach. */
  readonly pull: Effect.Effect<Chunk.Chunk<object>, Option.Option<Fault>> = withCaller((caller) => {
    if (this.job === undefined) {
      const source = this.source ?? sourceFor(this.spec.target, caller.context)
      this.job = new Job(this.spec, source, caller, { row: (row) => this.add(row), done: (exit) => this.end(exit) })
      this.job.start()
    }
    const filled = Effect.async<void>((resume) => {
      if (this.rows.length > 0 || this.exit !== undefined) resume(Effect.void)
      else this.wake = () => resume(Effect.void)
    })
    return Effect.zipRight(
      filled,
      whenLive(caller, () => this.take())
    )
  })

  /** It does not wait for the clean-up, since nothing can interrupt a Stream that has begun to close. */
  close(): void {
    this.rows = []
    if (this.exit === undefined) this.job?.abandon()
  }

  private take(): Effect.Effect<Chunk.Chunk<object>, Option.Option<Fault>> {
    const rows = this.rows
    if (rows.length === 0 && this.exit !== undefined) {
      return Exit.isSuccess(this.exit) ? Effect.fail(Option.none()) : (Exit.mapError(this.exit, Option.some) as never)
    }
    this.rows = []
    if (rows.length >= bufferedRows) this.job?.flow?.resume()
    return Effect.succeed(Chunk.unsafeFromArray(this.spec.transform?.(rows) ?? rows))
  }

  private add(row: unknown): void {
    if (this.rows.push(row as object) === bufferedRows) this.job?.flow?.pause()
    this.signal()
  }

  private end(exit: JobExit): void {
    this.exit = exit
    this.signal()
  }

  private signal(): void {
    const wake = this.wake
    this.wake = undefined
    wake?.()
  }
}

export const rowStream = (spec: Spec, source?: Source): Stream.Stream<object, Fault> =>
  Stream.flatMap(
    Stream.acquireRelease(
      Effect.sync(() => new Reader(spec, source)),
      (reader) => Effect.sync(() => reader.close())
    ),
    (reader) => Stream.repeatEffectChunkOption(reader.pull)
  )
