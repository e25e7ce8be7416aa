// What the ledger adds to a transaction of one write.
import { FaultProxy } from "@effect-fanout/mysql/testing"
import type { SqlClient } from "@effect/sql"
import { Effect, Redacted } from "effect"
import { makeArena } from "../arena.js"
import type * as Load from "../loads/ledger.js"
import { items } from "../loads/statements.js"
import { median, pairedRatio, takeTurns } from "../rounds.js"
import { spawn } from "../worker.js"
import type { Workload } from "../workload.js"

/** A test server flushes nothing. These are the settings that a production server starts with. */
const args = [
  "--innodb-buffer-pool-size=128M",
  "--innodb-doublewrite=ON",
  "--innodb-flush-method=O_DIRECT",
  "--loose-innodb-redo-log-capacity=100M",
  "--log-bin=binlog"
]

const batch = 100 * items

/** Rows as the ledger writes them: one for each millisecond up to now, with the time first in the id. */
const fill = (sql: SqlClient.SqlClient, rows: number) => {
  const insert = (from: number) =>
    sql`
    INSERT INTO fanout_ledger (id, applied, at)
    SELECT UNHEX(CONCAT('74', LPAD(HEX(at), 12, '0'), MD5(at))), 1, at
    FROM (SELECT CAST(${from} AS SIGNED) + a.id * ${items} + b.id AS at FROM items a, items b WHERE a.id <= 100) AS times
    ORDER BY at`.unprepared
  const first = Date.now() - rows - batch
  return Effect.forEach(Array.from({ length: rows / batch }), (_, index) => insert(first + index * batch))
}

const worker = spawn<typeof Load>(new URL("../loads/ledger.js", import.meta.url))

/** Starts the clients of one URL. Gives a function that measures them in turns. */
const contendersOn = (url: string) =>
  Effect.gen(function* () {
    const ours = yield* Effect.forEach([false, true], (ledger) => Effect.tap(worker, (run) => run("open", url, ledger)))
    const bare = yield* worker
    const contenders = [
      ...ours.map((run) => (writers: number, each: number) => run("transact", writers, each)),
      ...[false, true].map((row) => (writers: number, each: number) => bare("transactBare", url, row, writers, each))
    ]
    yield* Effect.forEach(contenders, (transact) => transact(10, 500))
    return (writers: number) =>
      Effect.map(
        takeTurns(contenders, 31, (transact) => transact(writers, writers === 1 ? 200 : 50)),
        (results) => {
          const [without = [], kept = [], plain = [], inserting = []] = results.map(([, samples]) => samples)
          return {
            writers,
            "without, µs": median(without),
            "with the ledger, µs": median(kept),
            "× without": pairedRatio(kept, without),
            "mysql2 with the least INSERT, × without": pairedRatio(inserting, plain)
          }
        }
      )
  })

const compare = (title: string, stored: number): Workload =>
  Effect.gen(function* () {
    const { sql, url } = yield* makeArena({ args })
    yield* sql`CREATE TABLE least_rows (id BIGINT AUTO_INCREMENT PRIMARY KEY)`
    const proxy = yield* FaultProxy.make(Redacted.make(url))
    const links = { loopback: yield* contendersOn(url), "1 ms": yield* contendersOn(Redacted.value(proxy.url)) }
    yield* proxy.delay("1 millis")
    yield* fill(sql, stored)
    const measure = (link: keyof typeof links, flushed: boolean) =>
      Effect.gen(function* () {
        yield* sql`SET GLOBAL innodb_flush_log_at_trx_commit = ${flushed ? 1 : 2}, GLOBAL sync_binlog = ${Number(flushed)}`
          .unprepared
        const rows = yield* Effect.forEach([1, 10], links[link])
        return rows.map((row) => ({ link, commits: flushed ? "flushed" : "not flushed", ...row }))
      })
    const rows = yield* Effect.all([measure("loopback", true), measure("loopback", false), measure("1 ms", true)])
    return { title, rows: rows.flat() }
  })

export const ledger: Workload = compare("A transaction of one write, with a new ledger", 0)

export const largeLedger: Workload = compare("A transaction of one write, with ten million rows in the ledger", 1e7)
