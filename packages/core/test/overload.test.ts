// What a pool still answers when it is asked for more than it can do. queueOrder.test.ts has the single steps.
import { Database, Deadline, Fanout } from "@effect-fanout/core"
import { describe, expect, it } from "@effect/vitest"
import { Array, Clock, Effect } from "effect"
import { type Flow, traffic } from "./support/traffic.js"

type Shape = Omit<Flow, "load"> & { readonly pool?: number; readonly cores?: number }

const cases = (shapes: ReadonlyArray<Shape>) =>
  shapes.flatMap((shape, index) =>
    // Each shape meets the mildest overload, and a heavier one.
    [1.2, [10, 2, 5][index % 3]!].map((load) => [JSON.stringify(shape), load, shape] as const)
  )

const run = (shape: Shape, load: number) =>
  traffic([{ ...shape, load }], {
    options: { maxConnections: shape.pool },
    cores: shape.cores,
    length: 25 * (shape.within ?? 200)
  })

const slowTest = 60_000

describe("under overload", () => {
  it.effect.each(
    cases([
      {},
      { style: "writes" },
      { style: "plain" },
      { style: "transaction", within: 400, millis: [40] },
      { style: "sequence", within: 400 },
      { pool: 1, width: 1 },
      { pool: 4, width: 8, within: 300 },
      { pool: 30, width: 3, millis: [50], within: 300 },
      { millis: [100], within: 2000 },
      { millis: [5], within: 30 },
      { width: 30, millis: [10] },
      { millis: [5, 10, 20, 50] },
      { pool: 4, width: 1, millis: [2, 2, 2, 80], within: 300 },
      { cores: 2, millis: [5] },
      { cores: 2, millis: [2, 5, 20], within: 400 },
      { cores: 2, pool: 30, millis: [5] }
    ])
  )(
    "%s at %d× keeps 90%% of capacity, kills under 1%%, and answers in half its deadline",
    ([, load, shape]) =>
      Effect.map(run(shape, load), ({ killed, served: [{ errors, goodput, median }] }) => {
        expect(goodput).toBeGreaterThanOrEqual(90)
        expect(killed).toBeLessThan(1)
        expect(median).toBeLessThan((shape.within ?? 200) / 2)
        expect(new Set(errors.map((error) => (error as Error).name))).toEqual(new Set(["DeadlineExceeded"]))
      }),
    slowTest
  )

  it.effect.each(
    cases([
      { style: "timeout, plain", pool: 4, millis: [100], within: 1500 },
      { style: "timeout, fanout" },
      { style: "timeout, transaction", within: 400 },
      { style: "timeout, plain", pool: 4, width: 1, within: 100 },
      { style: "timeout, sequence", within: 400 },
      { style: "timeout, plain", millis: [5, 10, 20, 50] }
    ])
  )(
    "%s at %d× keeps 80%%, though its limit cannot be seen",
    ([, load, shape]) =>
      Effect.map(run(shape, load), ({ served: [{ goodput }] }) => expect(goodput).toBeGreaterThanOrEqual(80)),
    slowTest
  )

  it.effect.each(["fanout", "timeout, plain"] as const)("a caller with no limit is served beside %s", (style) =>
    Effect.map(
      traffic(
        [
          { load: 3, style },
          { load: 0.1, style: "patient" }
        ],
        { length: 3000 }
      ),
      ({ served: [, patient] }) => {
        expect(patient.answered).toBe(100)
        expect(patient.slowest).toBeLessThan(500)
      }
    )
  )

  it.effect("callers with short deadlines are not crowded out by those with long ones", () =>
    Effect.map(
      traffic([
        { load: 1, within: 100 },
        { load: 1, within: 1000 }
      ]),
      ({ served }) => served.forEach(({ goodput }) => expect(goodput).toBeGreaterThan(40))
    )
  )

  it.effect.each([
    [30, 100, 1000],
    [100, 50, 400],
    [15, 300, 5000]
  ] as const)("beside %d callers who time out at %d ms and ask again, reads with %d ms are answered", (setting) =>
    Effect.gen(function* () {
      const [callers, limit, within] = setting
      const storm = (db: Database.Database) => {
        const once = Effect.ignore(Deadline.within(db.query(db`SELECT ${60_000}`), limit))
        const caller = (index: number) => Effect.delay(Effect.repeatN(once, 3000 / limit), (index * limit) / callers)
        return Effect.forEach(Array.range(1, callers), caller, { concurrency: "unbounded" })
      }
      const healthy = { load: 0.01, width: 1, millis: [1], within }
      const { served } = yield* traffic([healthy], { length: 3000, beside: storm })
      expect(served[0].answered).toBe(100)
      expect(served[0].slowest).toBeLessThan(3 * limit)
    })
  )

  it.effect("everyone is answered again as soon as the load falls", () =>
    Effect.map(
      traffic([
        { load: 3, until: 2000 },
        { load: 0.7, from: 2000 }
      ]),
      ({ served: [, later] }) => expect(later.answered).toBe(100)
    )
  )

  it.effect("rejectWhenOverloaded refuses those who would have timed out, and no others", () =>
    Effect.map(
      traffic([{ load: 3 }], { length: 3000, options: { rejectWhenOverloaded: true } }),
      ({ served: [{ errors, goodput }] }) => {
        const refused = errors.filter((error) => (error as Error).name === "Rejected")
        expect(refused[0]).toMatchObject({ reason: "overloaded", retryable: true })
        expect(refused.length / errors.length).toBeGreaterThan(0.95)
        expect(goodput).toBeGreaterThanOrEqual(90)
      }
    )
  )
})

it.effect.each(["fanout", "transaction", "timeout, plain"] as const)("below capacity, every %s is answered", (style) =>
  Effect.map(traffic([{ load: 0.8, style, within: 400 }]), ({ killed, served: [{ answered }] }) =>
    expect([answered, killed]).toEqual([100, 0])
  )
)

describe("callers share the pool", () => {
  it.effect.each(["fanout", "timeout, plain"] as const)("small ones (%s) beside a fan-out of 1,000", (style) =>
    Effect.gen(function* () {
      const beside = (db: Database.Database) =>
        Effect.zipRight(
          Fanout.forEach(Array.range(1, 1000), () => db.query(db`SELECT ${20}`)),
          Clock.currentTimeMillis
        )
      const { result, served } = yield* traffic([{ load: 0.25, style }], { length: 3000, beside })
      expect(served[0].answered).toBeGreaterThanOrEqual(95)
      expect(result).toBeLessThan(3000)
    })
  )

  it.effect.each([
    ["fanout", 1.5],
    ["fanout", 5],
    ["transaction", 5],
    ["timeout, plain", 1.5]
  ] as const)("a quiet tenant's %s beside a tenant at %d×", ([style, load]) =>
    Effect.gen(function* () {
      const noisy = { load, style, wrap: Database.withTenant("noisy") }
      const quiet = { load: 0.15, style, wrap: Database.withTenant("quiet") }
      const { served } = yield* traffic([noisy, quiet], { length: 3000 })
      expect(served[1].answered).toBeGreaterThanOrEqual(95)
      expect(served[0].goodput + served[1].goodput).toBeGreaterThanOrEqual(90)
    })
  )

  it.effect("each schema is a tenant by default", () =>
    Effect.gen(function* () {
      const inSchema = (name: string, load: number): Flow => ({ load, on: (db) => db.schema(name) })
      const { served } = yield* traffic([inSchema("quiet", 0.1), inSchema("a", 1.5), inSchema("b", 1.5)])
      expect(served[0].answered).toBeGreaterThanOrEqual(95)
    })
  )

  it.effect.each([8, 100_000])("an overload from %d tenants is met as well as one from a single tenant", (tenants) =>
    Effect.gen(function* () {
      let calls = 0
      const wrap: Flow["wrap"] = (call) => Database.withTenant(`tenant ${calls++ % tenants}`)(call)
      const { killed, served } = yield* traffic([{ load: 3, wrap }], { length: 3000 })
      expect(served[0].goodput).toBeGreaterThanOrEqual(90)
      expect(served[0].median).toBeLessThan(100)
      expect(killed).toBeLessThan(1)
    })
  )
})
