// Tests that read from top to bottom: TestClock jumps to the next wake-up whenever every fiber waits.
import { type Database, Deadline, DeadlineExceeded } from "@effect-fanout/core"
import { FakeServer } from "@effect-fanout/core/testing"
import { expect, it } from "@effect/vitest"
import { Clock, Duration, Effect, Fiber, Stream, TestClock } from "effect"
import type { YieldWrap } from "effect/Utils"

const numberAfter = (word: string, sql: string): number | undefined => {
  const found = new RegExp(`\\b${word} (\\d+)`).exec(sql)
  return found === null ? undefined : Number(found[1])
}

/**
 * A statement says what it does. `SELECT 7` gives `[{ n: 7 }]`, and a write changes one row. `AFTER 20` takes 20 ms,
 * `HANG` runs until it is killed, and `FAIL 1054` ends in that error.
 */
const literally = ({ sql }: FakeServer.Statement): FakeServer.Behavior => {
  const error = numberAfter("FAIL", sql)
  const answer = sql.startsWith("SELECT") ? { rows: [{ n: numberAfter("SELECT", sql) }] } : { affectedRows: 1 }
  return { delay: /\bHANG\b/.test(sql) ? Infinity : numberAfter("AFTER", sql), ...(error ? { error } : answer) }
}

/** A database on a server of its own. The test fails if it ever breaks the driver's contract. */
export const setUp = (options?: Database.Options) =>
  Effect.gen(function* () {
    const server = yield* FakeServer.make({ script: [[/^(SELECT|INSERT|UPDATE|CREATE)/, literally]] })
    yield* Effect.addFinalizer(() => Effect.map(server.breaches, (breaches) => expect(breaches).toEqual([])))
    const db = yield* server.database(options)
    const texts = Effect.map((statements: ReadonlyArray<FakeServer.Statement>) => statements.map(({ sql }) => sql))
    return {
      server,
      db,
      read: (sql: string) => db.query(db.unsafe<{ n: number }>(sql)),
      write: (sql: string) => db.write(db.unsafe(sql)),
      sent: texts(server.statements),
      running: texts(server.running),
      killed: texts(server.killed),
      applied: texts(server.applied)
    }
  })

type Step = YieldWrap<Effect.Effect<unknown, unknown, unknown>>

/** A test whose clock runs by itself, from 0. One that is still waiting after an hour of that time fails. */
export const story = (name: string, body: () => Generator<Step, void, never>): void =>
  it.effect(name, () =>
    Effect.gen(function* () {
      const fiber = yield* Effect.forkDaemon(Effect.scoped(Effect.gen(body)))
      const hung = Effect.zipRight(TestClock.adjust("1 hour"), Effect.dieMessage("The test is still waiting."))
      yield* Effect.raceFirst(Fiber.join(fiber), Effect.zipRight(Effect.yieldNow(), hung))
    })
  )

/** The Clock's milliseconds. */
export const now = Clock.currentTimeMillis

/** Long enough for any clean-up to end. */
export const cleanedUp = Effect.sleep("5 seconds")

/** The error of an effect that must fail with this tag. */
export const failure = <A, E extends { readonly _tag: string }, R, Tag extends E["_tag"]>(
  tag: Tag,
  effect: Effect.Effect<A, E, R>
): Effect.Effect<Extract<E, { readonly _tag: Tag }>, A, R> =>
  Effect.map(Effect.flip(effect), (error) => {
    expect(error).toHaveProperty("_tag", tag)
    return error as Extract<E, { readonly _tag: Tag }>
  })

/** Runs an effect under a deadline that it must miss. */
export const exceeded = <A, E, R>(budget: number, effect: Effect.Effect<A, E, R>) =>
  Effect.map(Effect.flip(Deadline.within(effect, budget)), (error) => {
    expect(error).toBeInstanceOf(DeadlineExceeded)
    return error as DeadlineExceeded
  })

export const millisLeft = Effect.map(Deadline.remaining, Duration.toMillis)

/** The tags of the verdicts of a deadline's statements. */
export const verdicts = (work: DeadlineExceeded["unfinished"]): Effect.Effect<Array<string>> =>
  Effect.forEach(work, ({ verdict }) => Effect.map(verdict, ({ _tag }) => _tag))

/** What a stream gave, and the error that it ended with, if any. */
export const collect = <A, E, R>(stream: Stream.Stream<A, E, R>) =>
  Effect.suspend(() => {
    const seen: Array<A> = []
    return Effect.match(
      Stream.runForEach(stream, (item) => Effect.sync(() => seen.push(item))),
      {
        onFailure: (error): { seen: Array<A>; error: E | undefined } => ({ seen, error }),
        onSuccess: () => ({ seen, error: undefined })
      }
    )
  })

/** Runs an effect on the current Clock with some of its methods replaced. */
export const onClock =
  (changes: (clock: Clock.Clock) => Partial<Clock.Clock>) =>
  <A, E, R>(effect: Effect.Effect<A, E, R>) =>
    Effect.clockWith((clock) => Effect.withClock(effect, Object.assign(Object.create(clock), changes(clock))))
