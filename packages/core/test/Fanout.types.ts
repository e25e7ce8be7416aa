import {
  type Database,
  type DeadlineExceeded,
  type Done,
  Fanout,
  type OutcomeUnknown,
  type Rejected,
  type SqlError
} from "@effect-fanout/core"
import { Effect, type Either, type Stream } from "effect"
import { expectTypeOf } from "vitest"

declare const db: Database.Database
declare const a: Effect.Effect<number, "a", "A">
declare const b: Effect.Effect<string, "b", "B">

// The result has the shape of the input.
expectTypeOf(Fanout.all({ a, b })).toEqualTypeOf<Effect.Effect<{ a: number; b: string }, "a" | "b", "A" | "B">>()
expectTypeOf(Fanout.all([a, b])).toEqualTypeOf<Effect.Effect<[number, string], "a" | "b", "A" | "B">>()
expectTypeOf(Fanout.all(Array.of(a))).toEqualTypeOf<Effect.Effect<Array<number>, "a", "A">>()
expectTypeOf(Fanout.all([])).toEqualTypeOf<Effect.Effect<[]>>()
expectTypeOf(Fanout.forEach(new Set([1]), () => b)).toEqualTypeOf<Effect.Effect<Array<string>, "b", "B">>()

// Each option adds only the errors that it can cause.
expectTypeOf(Fanout.all([a], { concurrency: 2 })).toEqualTypeOf<Effect.Effect<[number], "a" | Rejected, "A">>()
expectTypeOf(Fanout.all([a], { within: "1 second" })).toEqualTypeOf<
  Effect.Effect<[number], "a" | DeadlineExceeded | Rejected, "A">
>()

// Errors are refined, so a handler has errno whatever the branches are.
const page = Fanout.all({ rows: db<{ n: number }>`SELECT 1`, done: db.write(db`DELETE FROM t`) })
expectTypeOf(page).toEqualTypeOf<
  Effect.Effect<{ rows: ReadonlyArray<{ n: number }>; done: Done }, SqlError | Rejected | OutcomeUnknown>
>()
expectTypeOf(Effect.catchTag(Effect.asVoid(page), "SqlError", ({ errno }) => Effect.log(errno))).toEqualTypeOf<
  Effect.Effect<void, Rejected | OutcomeUnknown>
>()

// P9: what may be missing has a type of its own, and its errors leave the channel.
expectTypeOf(Fanout.all({ a, b: Fanout.optional(b) })).toEqualTypeOf<
  Effect.Effect<{ a: number; b: Either.Either<string, "b" | DeadlineExceeded | Rejected> }, "a", "A" | "B">
>()
expectTypeOf(Fanout.settled([a, b], { within: 100 })).toEqualTypeOf<
  Effect.Effect<
    [Either.Either<number, "a" | DeadlineExceeded>, Either.Either<string, "b" | DeadlineExceeded>],
    Rejected,
    "A" | "B"
  >
>()

// A stream's key tells which value it has.
expectTypeOf(Fanout.stream({ a, b })).toEqualTypeOf<
  Stream.Stream<readonly ["a", number] | readonly ["b", string], "a" | "b", "A" | "B">
>()
expectTypeOf(Fanout.stream(Array.of(a))).toEqualTypeOf<Stream.Stream<readonly [number, number], "a", "A">>()

// @ts-expect-error A branch is an Effect.
Fanout.all({ a: Promise.resolve(1) })
// @ts-expect-error A misspelt option would leave the fan-out with no deadline.
Fanout.all([a], { concurrency: 2, withn: "1 second" })
