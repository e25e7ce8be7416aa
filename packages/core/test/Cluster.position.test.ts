import { Deadline, Replicas } from "@effect-fanout/core"
import { SqlClient } from "@effect/sql/SqlClient"
import { describe, expect, it } from "@effect/vitest"
import { Effect, FastCheck, Fiber } from "effect"
import { count, covers, intersection, union } from "../src/internal/server/gtids.js"
import { formatPosition, parsePosition } from "../src/internal/cluster/position.js"
import { type Seen, select, setUp } from "./support/cluster.js"
import { logged } from "./support/logged.js"
import { failure, now, story } from "./support/story.js"

describe("a read after a position", () => {
  story("waits briefly for a replica, on the connection that reads", function* () {
    const { b, cluster, fake, read, write } = yield* setUp()
    yield* Effect.all([fake.lag("b", 20), fake.lag("c", 20), write])
    expect(yield* read()).toMatchObject({ writes: 0 })
    expect(yield* read(yield* cluster.position)).toEqual({ name: "c", writes: 1 })
    expect([yield* now, (yield* b.statements).length]).toEqual([20, 1])
  })

  story("prefers a replica that is known to have it", function* () {
    const { cluster, fake, read, write } = yield* setUp()
    yield* Effect.all([fake.lag("b", Infinity), write, Effect.sleep(250)])
    const reads = yield* Effect.replicateEffect(read(yield* cluster.position), 4)
    expect([reads.map(({ name }) => name).join(""), yield* now]).toEqual(["cccc", 250])
  })

  story("waits for one replica only, and for half of its deadline at most, and then asks the primary", function* () {
    const { cluster, fake, read, write } = yield* setUp()
    yield* Effect.all([fake.lag("b", Infinity), fake.lag("c", Infinity), write])
    const position = yield* cluster.position
    expect([yield* read(position), yield* now]).toEqual([{ name: "a", writes: 1 }, 50])
    expect([yield* Deadline.within(read(position), 20), yield* now]).toEqual([{ name: "a", writes: 1 }, 60])
    expect((yield* cluster.replicas.status).map(({ state }) => state)).toEqual(["ready", "ready"])
  })

  story("is hedged, and never on a replica that lacks the position", function* () {
    const { b, cluster, fake, read, write } = yield* setUp({ hedgeAfter: 10, hedgeBudget: 1 })
    yield* b.on("SELECT who", { delay: Infinity })
    yield* Effect.all([fake.lag("c", 30), write])
    expect([yield* read(yield* cluster.position), yield* now]).toEqual([{ name: "c", writes: 1 }, 30])
  })

  story("gives its connection back when the caller leaves during the wait", function* () {
    const { b, cluster, fake, read, write } = yield* setUp({ maxConnections: 1 }, { servers: ["a", "b"] })
    yield* Effect.all([fake.lag("b", 30), write])
    const position = yield* cluster.position
    yield* Effect.flatMap(Effect.fork(read(position)), (fiber) => Effect.delay(Fiber.interrupt(fiber), 5))
    expect(yield* read(position)).toEqual({ name: "b", writes: 1 })
    expect(yield* b.statements).toHaveLength(1)
  })

  story("moves on when the replica dies during the wait", function* () {
    const { b, cluster, fake, read, write } = yield* setUp({}, { servers: ["a", "b"] })
    yield* Effect.all([fake.lag("b", Infinity), write, Effect.fork(Effect.delay(b.down, 10))])
    expect([yield* read(yield* cluster.position), yield* now]).toEqual([{ name: "a", writes: 1 }, 10])
  })

  story("moves to the new primary when the old one goes silent under it", function* () {
    const { a, cluster, fake, read, write } = yield* setUp({}, { servers: ["a", "b"] })
    yield* Effect.all([fake.lag("b", Infinity), write, a.silence, Effect.fork(Effect.delay(fake.promote("b"), 100))])
    expect(yield* read(yield* cluster.position)).toEqual({ name: "b", writes: 1 })
    expect(yield* now).toBeLessThan(1000)
  })

  story("waits for the next primary if no replica has it yet", function* () {
    const { a, cluster, fake, write } = yield* setUp()
    const other = yield* fake.cluster()
    yield* Effect.all([fake.lag("b", Infinity), fake.lag("c", Infinity), write])
    const after = yield* cluster.position
    yield* Effect.all([a.down, Effect.fork(Effect.delay(fake.promote("c"), 2000))])
    expect(yield* other.replicas.read(select, { after })).toEqual([{ name: "c", writes: 1 }])
  })

  story("works in another process, and after a failover", function* () {
    const { cluster, fake, write } = yield* setUp()
    yield* Effect.all([fake.lag("c", Infinity), write, fake.promote("b"), write, fake.lag("a", Infinity), write])
    const after = yield* cluster.position
    const other = yield* fake.cluster()
    expect(yield* other.replicas.read(select, { after })).toEqual([{ name: "b", writes: 3 }])
  })

  story("goes on while the primary is down, though a write was lost with it", function* () {
    const { a, cluster, read, write } = yield* setUp()
    yield* Effect.all([write, a.once("INSERT", { delay: Infinity }), Effect.fork(Effect.delay(a.down, 10))])
    yield* failure("OutcomeUnknown", write)
    expect([yield* read(yield* cluster.position), yield* now]).toEqual([{ name: "b", writes: 1 }, 10])
  })

  story("covers a transaction, and a write that is found done by db.once", function* () {
    const { fake, primary, write } = yield* setUp({ ledger: true })
    yield* Effect.all([fake.lag("b", Infinity), fake.lag("c", Infinity), primary.once("key", write)])
    const other = yield* fake.cluster({ ledger: true })
    yield* other.primary.once("key", write)
    expect(yield* other.replicas.read(select, { after: yield* other.position })).toEqual([{ name: "a", writes: 1 }])
  })

  story("goes to the primary with GTIDs off", function* () {
    const { cluster, read, write } = yield* setUp({}, { gtids: false })
    expect((yield* read(yield* cluster.position)).name).toBe("a")
    yield* write
    expect([(yield* read(yield* cluster.position)).name, (yield* read()).name]).toEqual(["a", "b"])
  })

  story("with GTIDs off, is not answered by a primary that another process has already left", function* () {
    const { cluster, fake, write } = yield* setUp({}, { gtids: false })
    // Its next look at the servers comes 100 ms after the writer's.
    const other = yield* Effect.delay(fake.cluster(), 100)
    yield* Effect.all([Effect.sleep(10), fake.lag("a", Infinity), fake.promote("b"), write])
    const after = yield* cluster.position
    expect(yield* other.replicas.read(select, { after })).toEqual([{ name: "b", writes: 1 }])
  })

  story("waits for the group's writes on another member of a multi-primary group without GTIDs", function* () {
    const { a, cluster, fake, read, write } = yield* setUp({}, { gtids: false, replication: "multiPrimary" })
    yield* Effect.all([fake.lag("b", 30), write, a.down, Effect.sleep(1)])
    expect(yield* read(yield* cluster.position)).toEqual({ name: "b", writes: 1 })
  })

  story("is refused as stale if a failover lost its write, and later positions work again", function* () {
    const { a, cluster, fake, read, write } = yield* setUp({}, { servers: ["a", "b"] })
    yield* Effect.all([write, fake.lag("b", Infinity), write])
    const lost = yield* cluster.position
    yield* Effect.all([a.down, fake.loseBacklog("b"), fake.promote("b"), Effect.sleep(3000), write])
    expect((yield* failure("Rejected", read(lost))).reason).toBe("stale")
    expect(yield* read(yield* cluster.position)).toEqual({ name: "b", writes: 2 })
  })

  story("takes no write for lost because the primary's last report is older than it", function* () {
    const run = Effect.gen(function* () {
      const { a, primary, write } = yield* setUp({ maxConnections: 1 })
      yield* Effect.all([write, a.faults({ connect: { error: 1040 } }), a.cut({ connection: 1 }), Effect.sleep(1000)])
      // Only the pool's one connection is left for probes, and it is busy.
      yield* Effect.zipRight(write, primary.transaction(Effect.zipRight(write, Effect.sleep(3000))))
    })
    expect(yield* logged(run)).toEqual([])
  })

  story("stays short through failovers among many servers", function* () {
    const names = [..."abcdefghijkl"] as Array<"a">
    const { cluster, fake, read, write } = yield* setUp({}, { servers: names })
    for (const name of names) yield* Effect.all([fake.promote(name), write, Effect.sleep(250)])
    const position = yield* cluster.position
    expect(parsePosition(position)?.gtids).toHaveLength(1)
    expect(yield* read(position)).toEqual({ name: "a", writes: 12 })
  })

  story("never leaves out a write because the servers that this process knows have it", function* () {
    const names = [..."abcdefghijkl"] as Array<"a">
    const { fake, write } = yield* setUp({}, { servers: names })
    for (const name of [...names].reverse()) yield* Effect.all([fake.promote(name), write, Effect.sleep(250)])
    const late = yield* fake.cluster()
    yield* fake.on("next_id", { rows: [] })
    yield* late.primary.query(late.primary`SELECT next_id()`)
    expect(parsePosition(yield* late.position)?.gtids).toBeUndefined()
    yield* late.primary`INSERT INTO t VALUES (1)`
    expect(parsePosition(yield* late.position)?.gtids).toHaveLength(1)
  })
})

describe("an effect on a replica", () => {
  story("takes a repository's statements along, after a position too, and refuses its writes", function* () {
    const { applied, cluster, fake, primary, write } = yield* setUp()
    const find = Effect.map(primary<Seen>`SELECT who`, ([row]) => row)
    yield* Effect.all([fake.lag("b", 10), fake.lag("c", 10), write])
    const after = yield* cluster.position
    const both = Effect.all([find, primary.withTransaction(Effect.flatMap(SqlClient, (sql) => sql`SELECT who`))])
    const seen = { name: "b", writes: 1 }
    expect(yield* cluster.replicas.run(both, { after })).toEqual([seen, [seen]])
    expect((yield* failure("Rejected", cluster.replicas.run(write))).reason).toBe("invalid")
    expect(yield* applied).toBe("a")
  })

  story("runs again on the primary even if it swallows the replica's refusal, and may not write there", function* () {
    const { cluster, fake, readPrimary, write } = yield* setUp()
    yield* Effect.all([fake.lag("b", Infinity), fake.lag("c", Infinity), write])
    const after = yield* cluster.position
    const lenient = Effect.catchAll(readPrimary, () => Effect.succeed("nothing"))
    expect(yield* cluster.replicas.run(lenient, { after })).toEqual({ name: "a", writes: 1 })
    yield* failure("Rejected", cluster.replicas.run(Effect.zipRight(readPrimary, write), { after }))
  })
})

describe("a position", () => {
  story("is refused at once when it is damaged or foreign, and nothing is sent", function* () {
    const { a, b, c, cluster, read, write } = yield* setUp()
    const other = yield* setUp()
    yield* Effect.all([write, other.write])
    const good = yield* cluster.position
    const changed = [...good].map((letter, at) => good.slice(0, at) + (letter === "0" ? "1" : "0") + good.slice(at + 1))
    const injected = formatPosition({ marks: [], gtids: [{ source: "x'); DO 1; --", first: 1, last: 1 }] })
    const others = ["", "p1.", good.slice(0, -1), "x".repeat(1e6), injected, 7 as never, yield* other.cluster.position]
    for (const bad of [...changed, ...others]) {
      expect(yield* failure("Rejected", read(bad))).toMatchObject({ reason: "invalid", detail: "position" })
    }
    expect([yield* now, (yield* a.statements).length, yield* b.statements, yield* c.statements]).toEqual([0, 1, [], []])
  })

  story("is refused by replicas that belong to no cluster", function* () {
    const { b, cluster } = yield* setUp()
    const replicas = yield* Replicas.make({ b: yield* b.database() })
    const error = yield* failure("Rejected", replicas.read(select, { after: yield* cluster.position }))
    expect(error.message).toContain("cluster")
  })

  const uuid = "3e11fa47-71ca-11e1-9e33-c80aa9429562"
  const marks = ["0123abcd", "89ef4567"]
  it.each([
    [
      "p1.MDEyM2FiY2Q4OWVmNDU2NyAzZTExZmE0Ny03MWNhLTExZTEtOWUzMy1jODBhYTk0Mjk1NjI9NS0xMDAwMDIz.a1073a6e",
      [{ source: uuid, first: 5, last: 1_000_023 }]
    ],
    ["p1.MDEyM2FiY2Q4OWVmNDU2NyAwPTEtNDI.76ebc5ae", [{ source: "0", first: 1, last: 42 }]],
    ["p1.MDEyM2FiY2Q4OWVmNDU2NyAq.020487de", undefined]
  ])("of format version 1 keeps its meaning: %s", (text, gtids) => {
    expect(parsePosition(text)).toEqual({ marks, gtids })
    expect(formatPosition({ marks, gtids })).toBe(text)
  })

  it("names the primary when its ranges do not fit", () => {
    const range = (_: unknown, at: number) => ({
      source: `${uuid}:${"t".repeat(31)}${at}`,
      first: 2 ** 52,
      last: 2 ** 52
    })
    expect(parsePosition(formatPosition({ marks, gtids: Array.from({ length: 8 }, range) }))).toEqual({ marks })
  })

  it("looks at each of 8,000 ranges a logarithmic number of times", () => {
    let looks = 0
    const ranges = Array.from({ length: 8000 }, (_, at) => ({
      first: 2 * ((at * 7919) % 8000) + 1,
      last: 2 * ((at * 7919) % 8000) + 1,
      get source() {
        looks++
        return uuid
      }
    }))
    const set = union([], ranges)
    expect([covers(set, ranges), count(intersection(set, set)), union(set, ranges).length]).toEqual([true, 8000, 8000])
    expect(looks).toBeLessThan(20 * 8000 * Math.log2(8000))
  })

  it("keeps sets of GTIDs exactly", () => {
    const { array, assert, constantFrom, integer, property, tuple } = FastCheck
    const range = tuple(constantFrom("x", "y"), integer({ min: 1, max: 30 }), integer({ min: 0, max: 4 }))
    const ranges = array(range.map(([source, first, more]) => ({ source, first, last: first + more })))
    const each = (set) =>
      new Set<string>(
        set.flatMap(({ first, last, source }) =>
          Array.from({ length: last - first + 1 }, (_, at) => source + (first + at))
        )
      )
    const check = property(ranges, ranges, (one, other) => {
      const [a, b] = [union([], one), union([], other)]
      expect([each(a), count(a)]).toEqual([each(one), each(one).size])
      expect(covers(a, b)).toBe([...each(b)].every((gtid) => each(a).has(gtid)))
      expect(each(intersection(a, b))).toEqual(new Set([...each(a)].filter((gtid) => each(b).has(gtid))))
      expect(covers(union(a, b, 3), [...a, ...b])).toBe(true)
    })
    assert(check, { seed: 1 })
  })
})
