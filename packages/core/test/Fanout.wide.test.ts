import { Deadline, Fanout } from "@effect-fanout/core"
import { describe, expect, it } from "@effect/vitest"
import { Array, Effect, Either } from "effect"
import { cleanedUp, now, setUp } from "./support/story.js"
import { inVirtualTime } from "./support/virtualTime.js"

describe.each([
  [1000, 0],
  [1000, 0.01],
  [10_000, 0],
  [10_000, 0.002],
  [10_000, 0.02]
])("%d optional branches, on a CPU that takes %d ms for a step, give a partial result", (width, cost) => {
  type Branch = Effect.Effect<Either.Either<unknown, unknown>>
  const ways: Record<
    string,
    (branches: Array<Branch>) => Effect.Effect<Array<Effect.Effect.Success<Branch>>, unknown>
  > = {
    "under the fan-out's deadline": (branches) => Fanout.all(branches, { within: 300 }),
    "under an enclosing deadline": (branches) => Deadline.within(Fanout.all(branches), 300)
  }

  for (const [name, way] of Object.entries(ways)) {
    it.effect.each(["statements", "other effects"])(
      `${name}, as %s`,
      (kind) =>
        Effect.gen(function* () {
          const { db, read } = yield* setUp()
          const one = read("SELECT 1 AFTER 20")
          const results = yield* way(
            Array.makeBy(width, () => Fanout.optional(kind === "statements" ? one : Effect.asVoid(one)))
          )
          expect(results).toHaveLength(width)
          expect(new Set(Array.getLefts(results).map((error) => (error as Error).name))).toEqual(
            new Set(["DeadlineExceeded"])
          )
          if (cost === 0) expect([yield* now, results.filter(Either.isRight).length]).toEqual([290, 70])
          yield* cleanedUp
          expect(yield* db.stats).toMatchObject({ inUse: 0, waiting: 0 })
        }).pipe(Effect.scoped, (test) => inVirtualTime(test, cost)),
      60_000
    )
  }
})
