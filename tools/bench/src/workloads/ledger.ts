// What the ledger adds to a transaction of one write.
import type { SqlClient } from "@effect/sql"
import { Effect } from "effect"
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

const compare = (title: string, stored: number): Workload =>
  Effect.gen(function* () {
    const { sql, url } = yield* makeArena({ args })
    const clients = yield* Effect.forEach([false, true], (ledger) =>
      Effect.tap(spawn<typeof Load>(new URL("../loads/ledger.js", import.meta.url)), (run) =>
        Effect.zipRight(run("open", url, ledger), run("transact", 10, 500))
      )
    )
    yield* fill(sql, stored)
    const measure = (flushed: boolean, writers: number) =>
      Effect.gen(function* () {
        yield* sql`SET GLOBAL innodb_flush_log_at_trx_commit = ${flushed ? 1 : 2}, GLOBAL sync_binlog = ${Number(flushed)}`
          .unprepared
        const results = yield* takeTurns(clients, 31, (run) => run("transact", writers, writers === 1 ? 200 : 50))
        const [without = [], kept = []] = results.map(([, samples]) => samples)
        return {
          commits: flushed ? "flushed" : "not flushed",
          writers,
          "without, µs": median(without),
          "with the ledger, µs": median(kept),
          "× without": pairedRatio(kept, without)
        }
      })
    const rows = yield* Effect.all([true, false].flatMap((flushed) => [measure(flushed, 1), measure(flushed, 10)]))
    return { title, rows }
  })

export const ledger: Workload = compare("A transaction of one write, with a new ledger", 0)

export const largeLedger: Workload = compare("A transaction of one write, with ten million rows in the ledger", 1e7)
