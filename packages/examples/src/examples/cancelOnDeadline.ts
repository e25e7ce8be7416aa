import { Database, DeadlineExceeded, Fanout } from "@effect-fanout/core"
import { Mysql } from "@effect-fanout/mysql"
import { Array, Duration, Effect } from "effect"
import { cancelOnDeadline } from "../programs/cancelOnDeadline.js"
import { items } from "../programs/tables.js"
import { count, type Example, labelled, versionOf } from "../runner/Example.js"
import { running, shop } from "./shop.js"

export default {
  name: "cancel-on-deadline",
  about:
    "Two of four reads are still running at the deadline. " +
    "The caller is back at once, both are killed on the server, and their connections stay in the pool.",
  ownServers: true,
  run: Effect.fn(function* ({ timeline }) {
    const { observer, url } = yield* shop(items, [1])
    const db = yield* Mysql.make({ url, maxConnections: 4, cleanupBudget: "5 seconds" })
    // With its connections open, the pool sends all four at once.
    yield* Fanout.all(Array.replicate(db.query(db`SELECT 1`), 4))

    const program = Effect.provideService(cancelOnDeadline, Database.Database, db)
    const ended = yield* timeline.record(Effect.merge(program))
    const atReturn = yield* timeline.events
    yield* timeline.settled
    const [stillRunning, pool] = [yield* running(observer), yield* db.stats]
    const [next] = yield* timeline.record(db.query(db<{ qty: number }>`SELECT qty FROM stock WHERE id = 1`))

    const events = yield* timeline.events
    const late = ended instanceof DeadlineExceeded ? ended : undefined
    const slow = ["forecast", "locked row"]
    const killed = events.filter(({ _tag, detail }) => _tag === "Cleaned" && detail === "cancelled")
    return {
      ...labelled(
        [
          ["the caller got", late?._tag, "DeadlineExceeded"],
          ["slow reads killed", killed.filter(({ branch }) => slow.includes(branch ?? "")).length, 2],
          ["still running on the server", stillRunning, 0],
          ["connections back in the pool", pool.idle, 4],
          ["the next query", next?.qty, 7]
        ],
        {
          "the error names both slow reads": slow.every((name) => late?.branches.includes(name)),
          "the caller did not wait for the clean-up": count(atReturn, "Cleaned") === 0
        }
      ),
      details: { message: late?.message, elapsedMillis: late && Duration.toMillis(late.elapsed), pool },
      captions: {
        statements: events.flatMap(({ _tag, branch }) => (_tag === "Sent" ? (branch ?? "the next query") : []))
      },
      serverVersion: yield* versionOf(db)
    }
  })
} satisfies Example
