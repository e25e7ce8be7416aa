// The digest is no signature, so anyone can write a cursor that passes it.
import { describe, expect, it } from "@effect/vitest"
import { Either } from "effect"
import { Cursors } from "../src/internal/shards/paging/cursor.js"
import { digest } from "../src/internal/runtime/checksum.js"
import { describeKeys, digestOf } from "../src/internal/shards/paging/position.js"

const keys = [{ column: "id", direction: "asc", type: { name: "integer", isToken: (text) => /^\d+$/.test(text) } }]
const subjectOf = (names) => ({ keys, statements: names.map((name) => [name, "SELECT 1", []]), picked: false }) as never
const cursorsOf = (names) => new Cursors(subjectOf(names))
const two = cursorsOf(["a", "b"])
const at = (tokens, shard = "a", side = "after") => ({ tokens, shard, side, wary: false }) as never
const signed = (text) => `${text}.${digest(text)}`
const write = (cursors, positions): string => Either.getOrThrow(cursors.encode(positions))
const read = (cursors: Cursors, cursor) => Either.merge(cursors.decode(cursor))
const damaged = { reason: "invalid", detail: "cursor", message: expect.stringContaining("damaged") }
const namesOf = (count) => Array.from({ length: count }, (_, n) => `tenant_${n}`).sort()

describe("version 2", () => {
  it("reads back a position for each shard", () => {
    for (const positions of [
      [at(["7"], "b"), undefined],
      [undefined, undefined],
      [at([null]), at(["7"], "b", "before")]
    ]) {
      expect(read(two, write(two, positions))).toEqual(positions)
    }
  })

  it.each([
    ["text that is no token", ["7 OR 1"]],
    ["a token that is no text", [{ a: 1 }]],
    ["too many tokens", ["7", null]]
  ])("refuses %s", (_, tokens) => {
    expect(read(two, write(two, [at(tokens), undefined]))).toMatchObject(damaged)
  })

  it("refuses marks that do not add up", () => {
    const body = write(two, [at(["7"]), undefined]).replace(/\.\w+$/, "")
    for (const forged of [`${body}B`, body.slice(0, -6)]) expect(read(two, signed(forged))).toMatchObject(damaged)
  })

  it("writes no cursor that it would not read, and says why", () => {
    const long = at(["7".repeat(13_000)])
    const tooLong = Either.merge(two.encode([long, long]))
    expect(tooLong).toMatchObject({ reason: "invalid", message: expect.stringContaining("shorter keys") })
    expect(tooLong).not.toHaveProperty("detail")
    const names = namesOf(2000)
    expect(Either.merge(cursorsOf(names).encode(names.map((_, n) => at([`${n}`]))))).toMatchObject({
      message: expect.stringContaining("missed pages")
    })
  })

  it.each([3000, 6000])("holds %i shards of which every other is behind, also once more are added", (count) => {
    const names = namesOf(count + 1)
    const ahead = at(["7"])
    const positions = names.map((_, n) => (n % 2 === 0 ? ahead : undefined))
    const cursor = write(cursorsOf(names), positions)
    expect(cursor.length).toBeLessThan(2 * count)
    expect(read(cursorsOf(["new", ...names]), cursor)).toEqual([ahead, ...positions])
  })
})

describe("version 1", () => {
  const subject: { statements: unknown } = subjectOf(["a", "b"])
  const fingerprint = digestOf([describeKeys(subject as never), subject.statements])
  const old = (positions, runs) =>
    signed(`1.${Buffer.from(JSON.stringify([fingerprint, positions, runs])).toString("base64url")}`)

  it("still opens", () => {
    const cursor = old(
      [[["7"], 1]],
      [
        [1, 0],
        [1, null]
      ]
    )
    expect(read(two, cursor)).toEqual([at(["7"], "b"), undefined])
  })

  it.each([
    ["text that is no token", [[["7 OR 1"], 0]], [[2, 0]]],
    ["a token that is no text", [[[{ a: 1 }], 0]], [[2, 0]]],
    ["too many tokens", [[["7", null], 0]], [[2, 0]]],
    ["a shard that is not there", [[["7"], 2]], [[2, 0]]],
    ["too few positions", [], [[1, null]]],
    ["too many positions", [], [[3, null]]]
  ])("refuses %s", (_, positions, runs) => {
    expect(read(two, old(positions, runs))).toMatchObject(damaged)
  })
})
