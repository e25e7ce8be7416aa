// What each job of an ordinary day costs, as a ratio to the better of two peers in the same run.
import { FaultProxy } from "@effect-fanout/mysql/testing"
import type { SqlClient } from "@effect/sql"
import { Array, Effect, Redacted } from "effect"
import { makeArena } from "../arena.js"
import type * as Load from "../loads/ordinary.js"
import { type JobName, jobs } from "../ordinary/jobs.js"
import { median, pairedRatio, takeTurns } from "../rounds.js"
import { spawn, type Worker } from "../worker.js"
import type { Workload } from "../workload.js"

const peers = { mariadb: "../../peers/mariadb.js", mysql2: "../ordinary/mysql2.js" }

const ours = {
  "Effect 3": "../ordinary/effect3.js",
  "3, plain": "../ordinary/effect3.js?style=plain",
  "Effect 4": "../../../../effect4/benchOrdinary.js",
  "4, plain": "../../../../effect4/benchOrdinary.js?style=plain"
}

interface Contender {
  readonly name: string
  readonly run: Worker<typeof Load>
}

const rounds = 11
/** Samples that are thrown away, while the compiler's threads are still part of a client's CPU time. */
const untilCompiled = 40
/** Enough runs for each connection of a pool to have opened and to have prepared the job's statements. */
const untilPrepared = 20

const createTables = (sql: SqlClient.SqlClient) =>
  Effect.all([
    sql`CREATE TABLE entries (id INT NOT NULL, name VARCHAR(40) NOT NULL, qty INT NOT NULL)`,
    sql`
    CREATE TABLE profiles (PRIMARY KEY (id))
    SELECT id, name, qty, CONCAT('user', id, '@example.com') AS email, REPEAT('About me. ', 30) AS about,
      CAST(id * 1.25 AS DECIMAL(12, 2)) AS balance, id / 7e0 AS score, id * 1000003 AS visits, NULLIF(qty, 3) AS level,
      NOW() AS created, NOW(3) AS updated, CURDATE() AS born
    FROM items`.unprepared
  ])

const toRow = (job: string, measure: string, results: ReadonlyArray<readonly [Contender, Array<number>]>) => {
  const samplesOf = (name: string) => results.find(([one]) => one.name === name)?.[1]
  const peer = Object.keys(peers).reduce((a, b) => (median(samplesOf(a) ?? []) <= median(samplesOf(b) ?? []) ? a : b))
  const baseline = samplesOf(peer) ?? []
  const ratios = Object.keys(ours).map((name) => [name, pairedRatio(samplesOf(name) ?? [], baseline)] as const)
  return { job, measure, "better peer": peer, "its figure": median(baseline), ...Object.fromEntries(ratios) }
}

const compare = (name: JobName, contenders: ReadonlyArray<Contender>) =>
  Effect.gen(function* () {
    const { isBulk = false, runs, title } = jobs[name]
    const rows = Array.empty<ReturnType<typeof toRow>>()
    if (runs !== undefined) {
      yield* Effect.forEach(contenders, ({ run }) => run("cpu", name, runs * (isBulk ? 12 : untilCompiled)))
      rows.push(toRow(title, "CPU, µs", yield* takeTurns(contenders, rounds, ({ run }) => run("cpu", name, runs))))
    }
    if (!isBulk) {
      yield* Effect.forEach(contenders, ({ run }) => run("link", name, untilPrepared), { concurrency: "unbounded" })
      rows.push(toRow(title, "link, ms", yield* takeTurns(contenders, rounds, ({ run }) => run("link", name, 2))))
    }
    return rows
  })

export const ordinary = (names: ReadonlyArray<JobName>): Workload =>
  Effect.gen(function* () {
    const { sql, url } = yield* makeArena()
    yield* createTables(sql)
    const proxy = yield* FaultProxy.make(Redacted.make(url))
    yield* proxy.delay("4 millis")
    const contenders = yield* Effect.forEach(Object.entries({ ...peers, ...ours }), ([name, module]) =>
      Effect.gen(function* () {
        const run = yield* spawn<typeof Load>(new URL("../loads/ordinary.js", import.meta.url))
        yield* run("open", new URL(module, import.meta.url).href, url, Redacted.value(proxy.url))
        return { name, run }
      })
    )
    const rows = yield* Effect.forEach(names, (name) => compare(name, contenders))
    return { title: "An ordinary day, as ratios to the better peer", rows: rows.flat() }
  })
