import { Database, type Verdict } from "@effect-fanout/core"
import { Mysql } from "@effect-fanout/mysql"
import { FaultProxy } from "@effect-fanout/mysql/testing"
import { Clock, Duration, Effect } from "effect"
import { takeTwo } from "../programs/writeOutcome.js"
import { count, type Example, versionOf } from "../runner/Example.js"
import { running, shop } from "./shop.js"

/** Each case writes to an item of its own, which starts at 7. */
const cases = [
  { id: 1, title: "nothing in the way", verdict: "Completed", left: 5 },
  { id: 2, title: "row locked, atomic", verdict: "NotApplied", left: 7 },
  { id: 3, title: "row locked, not atomic", verdict: "Unknown", left: 7 },
  { id: 4, title: "no free connection", verdict: "NotSent", left: 7 },
  { id: 5, title: "reply lost", verdict: "Unknown", left: 5 }
] as const

export default {
  name: "write-outcome",
  about:
    "The same decrement meets five fates. The verdict says only what is proven: " +
    "of the two that are Unknown, one was applied and one was not.",
  ownServers: true,
  run: Effect.fn(function* ({ timeline }) {
    const items = cases.map(({ id, title }) => ({ id, title, qty: 7 }))
    const { observer, url } = yield* shop(items, [2, 3])
    const proxy = yield* FaultProxy.make(url)
    const db = yield* Mysql.make({ url: proxy.url, maxConnections: 1, cleanupBudget: "5 seconds" })
    const serverVersion = yield* versionOf(db)
    const take = (id: number, millis: number, atomic: boolean): Effect.Effect<Verdict, Error> =>
      takeTwo(id, { within: Duration.millis(millis), atomic }).pipe(
        timeline.record,
        Effect.provideService(Database.Database, db)
      )

    const verdicts = [yield* take(1, 2000, true), yield* take(2, 100, true), yield* take(3, 100, false)]
    verdicts.push(yield* Effect.scoped(Effect.zipRight(db.session, take(4, 100, true))))
    const gaveUp = yield* Clock.currentTimeNanos
    yield* proxy.dropReply("UPDATE")
    verdicts.push(yield* take(5, 2000, true))
    yield* timeline.settled

    const stillRunning = yield* running(observer)
    const stock = yield* observer<{ qty: number }>`SELECT qty FROM stock ORDER BY id`
    const found = cases.map((expected, index) => ({
      expected,
      verdict: verdicts[index]?._tag,
      left: stock[index]?.qty
    }))
    return {
      columns: ["case", "verdict", "left of 7"],
      rows: found.map(({ expected, left, verdict }) => [expected.title, verdict, left]),
      checks: {
        ...Object.fromEntries(
          found.map(({ expected, left, verdict }) => [
            `${expected.title}: ${expected.verdict}, ${expected.left} left`,
            verdict === expected.verdict && left === expected.left
          ])
        ),
        "no write is left waiting for its lock": stillRunning === 0,
        "no write was sent twice": count(yield* timeline.events, "Sent") === 4
      },
      captions: {
        statements: found
          .filter(({ verdict }) => verdict !== "NotSent")
          .map(({ expected, verdict }) => `${expected.title} → ${verdict}`),
        notes: [{ label: `${cases[3].title} → ${verdicts[3]?._tag}`, result: "left the queue", at: [gaveUp] }]
      },
      serverVersion
    }
  })
} satisfies Example
