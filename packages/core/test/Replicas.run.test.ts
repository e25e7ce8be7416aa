import { Replicas } from "@effect-fanout/core"
import { FakeServer } from "@effect-fanout/core/testing"
import { SqlClient } from "@effect/sql/SqlClient"
import { expect } from "@effect/vitest"
import { Effect } from "effect"
import { cleanedUp, failure, now, story } from "./support/story.js"

/** A primary "p" and replicas "a" and "b", each of which answers with its name. The first effect goes to "a". */
const setUp = Effect.gen(function* () {
  const serve = (who: string) => FakeServer.make({ script: [[/who|INSERT/, { rows: [{ who }] }]] })
  const [p, a, b] = yield* Effect.forEach(["p", "a", "b"], serve)
  const primary = yield* p.database()
  const set = yield* Replicas.make(
    { a: yield* a.database(), b: yield* b.database() },
    { hedgeAfter: 10, hedgeBudget: 1 }
  )
  const run = <A, E>(effect: Effect.Effect<A, E, SqlClient>) =>
    Effect.provideService(set.run(effect), SqlClient, primary)
  /** As a repository does, it holds the client that it was built with. */
  const who = Effect.map(primary<{ who: string }>`SELECT who`, ([row]) => row.who)
  return { p, a, b, primary, set, run, who }
})

story("an effect's statements all go to one replica, whichever way it got its client", function* () {
  const { p, run, set, who } = yield* setUp
  const fromContext = Effect.flatMap(SqlClient, (sql) => sql`SELECT who`)
  expect(yield* run(Effect.all([who, fromContext], { concurrency: 2 }))).toEqual(["a", [{ who: "a" }]])
  expect([yield* set.run(fromContext), yield* p.statements]).toEqual([[{ who: "b" }], []])
  expect(yield* who).toBe("p")
})

story("an effect is hedged as a whole, and the loser is cancelled", function* () {
  const { a, run, who } = yield* setUp
  yield* a.on("who", { delay: Infinity })
  expect([yield* run(Effect.all([who, who])), yield* now]).toEqual([["b", "b"], 10])
  yield* cleanedUp
  expect(yield* a.killed).toHaveLength(1)
})

story("an effect moves on from a dead replica, even if it turns the error into a defect", function* () {
  const { a, run, who } = yield* setUp
  yield* a.down
  expect(yield* run(Effect.orDie(who))).toBe("b")
})

story("an effect's own error is not sent on", function* () {
  const { b, run, who } = yield* setUp
  expect(yield* Effect.flip(run(Effect.flatMap(who, Effect.fail)))).toBe("a")
  expect(yield* b.statements).toEqual([])
})

story("an effect may not write, and does not join the transaction around it", function* () {
  const { a, b, primary, run, who } = yield* setUp
  const insert = primary.write(primary`INSERT INTO t VALUES (1)`)
  expect((yield* failure("Rejected", run(insert))).reason).toBe("invalid")
  expect(yield* primary.transaction(run(primary.transaction(who)))).toBe("b")
  expect([yield* a.statements, (yield* b.statements)[0].sql]).toEqual([[], "START TRANSACTION READ ONLY"])
})
