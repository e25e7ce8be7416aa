import { expect, it } from "@effect/vitest"
import { Effect } from "effect"
import { flavor } from "./support/index.js"
import { shop } from "./support/shop.js"

it.scopedLive("a message names an error only as its own server does", () =>
  Effect.gen(function* () {
    const { db } = yield* shop()
    yield* db`CREATE TABLE sizes (n INT PRIMARY KEY CHECK (n > 0))`
    const messageOf = (values: string) =>
      Effect.map(Effect.flip(db.write(db.unsafe(`INSERT INTO sizes VALUES ${values}`))), ({ message }) => message)

    const names = flavor === "mysql" ? "ER_CHECK_CONSTRAINT_VIOLATED, errno 3819" : "errno 4025"
    expect(yield* messageOf("(0)")).toBe(`A constraint refused the row (${names}).`)
    expect(yield* messageOf("(1), (1)")).toBe("A unique key already has this value (ER_DUP_ENTRY, errno 1062).")
  })
)
