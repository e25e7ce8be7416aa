// What a deadline or a fan-out branch leaves in the fiber for the statements under it.
import { Cause, type Clock, Fiber, FiberRef, Option } from "effect"
import type { Work } from "../Errors.js"

/** A statement, as the deadlines above it see it. */
export interface Tracked {
  readonly frame: Frame | undefined
  readonly writes: boolean
  readonly sent: boolean
  work(): Work
}

const keptWrites = 100

export class Frame {
  readonly parent: Frame | undefined
  readonly path: string | undefined
  readonly optional: boolean
  /** The fan-out that the pool counts as one caller. */
  readonly fanout: Frame | undefined
  /** Its work is being stopped: its timer fired, which can be before `at`, or a branch failed. */
  fired = false
  /** It binds no more, though it keeps records until it has ended. */
  lapsed = false
  ended = false
  /** Writes under this frame that may have been applied. */
  applied = 0
  omitted = 0
  /** For a fan-out, how many of its claims are in each queue. */
  waiting: Map<object, number> | undefined
  readonly running: Set<Tracked> | undefined
  finished: Array<Tracked> | undefined
  private parked: Set<() => void> | undefined

  constructor(
    parent: Frame | undefined,
    readonly role: "deadline" | "optional" | "fanout" | "branch",
    readonly at: bigint | undefined,
    /** Made in an uninterruptible region, where the deadlines above only keep records. */
    readonly shielded: boolean,
    name?: string
  ) {
    // A chain of daemons would otherwise keep every frame it ever passed through.
    while (parent?.ended && !parent.shielded) parent = parent.parent
    this.parent = parent
    this.path = name === undefined ? parent?.path : parent?.path === undefined ? name : `${parent.path}/${name}`
    this.optional = role === "optional" || (parent?.optional ?? false)
    this.fanout = role === "fanout" ? this : parent?.fanout
    this.running = at === undefined ? undefined : new Set()
  }

  /** The next frame whose deadline binds here. */
  get outer(): Frame | undefined {
    return this.shielded ? undefined : this.parent
  }

  /** Calls `wake` when this frame lapses. Returns the way to take that back. */
  park(wake: () => void): () => void {
    const parked = (this.parked ??= new Set())
    parked.add(wake)
    return () => parked.delete(wake)
  }

  end(): void {
    this.ended = true
    this.finished = undefined
    this.running?.clear()
    this.lapse()
  }

  lapse(): void {
    this.lapsed = true
    this.parked?.forEach((wake) => wake())
    this.parked = undefined
  }
}

/** A frame whose deadline has passed or whose work is being stopped, if any binds at `frame`. */
export const passed = (frame: Frame | undefined, clock: Clock.Clock): Frame | undefined => {
  let now: bigint | undefined
  for (; frame !== undefined; frame = frame.outer) {
    if (frame.lapsed) continue
    if (frame.fired || (frame.at !== undefined && (now ??= clock.unsafeCurrentTimeNanos()) >= frame.at)) return frame
  }
  return undefined
}

/** Nanoseconds to the nearest deadline that binds at `frame`. */
export const remaining = (frame: Frame | undefined, now: bigint): bigint | undefined => {
  let least: bigint | undefined
  for (; frame !== undefined; frame = frame.outer) {
    if (frame.at === undefined || frame.lapsed) continue
    if (frame.fired || now >= frame.at) return 0n
    if (least === undefined || frame.at - now < least) least = frame.at - now
  }
  return least
}

export const track = (tracked: Tracked): void => {
  for (let frame = tracked.frame; frame !== undefined; frame = frame.parent) {
    if (!frame.ended) frame.running?.add(tracked)
  }
}

export const untrack = (tracked: Tracked): void => {
  for (let frame = tracked.frame; frame !== undefined; frame = frame.parent) {
    if (!frame.running?.delete(tracked) || !tracked.writes || !tracked.sent) continue
    if ((frame.finished ??= []).push(tracked) > keptWrites) {
      frame.finished.shift()
      frame.omitted++
    }
  }
}

export const countApplied = (frame: Frame | undefined, change: number): void => {
  for (; frame !== undefined; frame = frame.parent) frame.applied += change
}

/** A frame that the deadlines above do not bind, though they still hear of its writes. */
export const detached = (frame: Frame | undefined): Frame | undefined => {
  let listener = frame
  while (listener !== undefined && (listener.ended || listener.role === "branch")) listener = listener.parent
  return listener && new Frame(frame, "branch", undefined, true)
}

const inFinalizer = (): boolean =>
  Option.exists(Fiber.getCurrentFiber(), (fiber) => !Cause.isEmpty(fiber.getFiberRef(FiberRef.interruptedCause)))

const hasFired = (frame: Frame | undefined): boolean =>
  frame !== undefined && ((frame.fired && !frame.lapsed) || hasFired(frame.outer))

export const currentFrame: FiberRef.FiberRef<Frame | undefined> = FiberRef.unsafeMake<Frame | undefined>(undefined, {
  // A fiber that a finalizer forks would wait for the deadline to end, while the deadline waits for the finalizer.
  fork: (frame) => (hasFired(frame) && inFinalizer() ? detached(frame) : frame),
  join: (parent) => parent
})
