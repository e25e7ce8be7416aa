// The digest is no signature, so anyone can write a cursor that passes it.
import { expect, it } from "@effect/vitest"
import { Either } from "effect"
import { decode, encode } from "../src/internal/shards/cursor.js"

const keys = [{ type: { isToken: (text) => /^\d+$/.test(text) } }]
const roundTrip = (positions) => Either.flatMap(encode("print", positions), (text) => decode(text, "print", keys, 2))

it("reads back a position for each shard", () => {
  expect(roundTrip([[["7"], 1], undefined])).toEqual(Either.right([[["7"], 1], undefined]))
  expect(
    roundTrip([
      [[null], 0],
      [["7"], 1]
    ])
  ).toEqual(
    Either.right([
      [[null], 0],
      [["7"], 1]
    ])
  )
})

it.each([
  ["text that is no token", [[["7 OR 1"], 0], undefined]],
  ["a token that is no text", [[[{ a: 1 }], 0], undefined]],
  ["too many tokens", [[["7", null], 0], undefined]],
  ["a shard that is not there", [[["7"], 2], undefined]],
  ["too few positions", [undefined]],
  ["too many positions", [undefined, undefined, undefined]]
])("refuses %s", (_, positions) => {
  expect(roundTrip(positions)).toMatchObject({
    left: { reason: "invalid", message: expect.stringContaining("damaged") }
  })
})

it("writes no cursor that it would not read", () => {
  expect(encode("print", [[["7".repeat(13_000)], 0]])).toMatchObject({ left: { reason: "invalid" } })
})
