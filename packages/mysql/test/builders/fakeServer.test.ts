import { Deadline } from "@effect-fanout/core"
import { FakeServer } from "@effect-fanout/core/testing"
import { expect, it } from "@effect/vitest"
import { Effect, Fiber, TestClock } from "effect"
import { fromDrizzle } from "../../src/Drizzle.js"
import { fromKysely } from "../../src/Kysely.js"
import { drizzle, kysely, sales } from "./support.js"

const soldAt = new Date("2024-03-10T02:30:00.125Z")

it.scoped("both builders map scripted rows under TestClock", () =>
  Effect.gen(function* () {
    const server = yield* FakeServer.make()
    yield* server.on(/from `sales`/, { rows: [{ is_paid: 1, sold_at: soldAt }], delay: "20 millis" })
    const db = yield* server.database()
    const reads = Effect.all([
      db.query(fromDrizzle(drizzle.select({ paid: sales.paid, soldAt: sales.soldAt }).from(sales))),
      db.query(fromKysely(kysely, kysely.selectFrom("sales").select(["isPaid", "soldAt"])))
    ])
    const fiber = yield* Effect.fork(Deadline.within(reads, "100 millis"))
    yield* TestClock.adjust("50 millis")
    expect(yield* Fiber.join(fiber)).toEqual([[{ paid: true, soldAt }], [{ isPaid: 1, soldAt }]])
  })
)
