// A server with a table to read, and the clients that take turns on it.
import { LocalServer } from "@effect-fanout/mysql/testing"
import { SqlClient } from "@effect/sql"
import { MysqlClient } from "@effect/sql-mysql2"
import { Array, Context, Effect, Layer, Redacted, type Scope } from "effect"
import type * as Load from "./loads/statements.js"
import { items } from "./loads/statements.js"
import { spawn, type Worker } from "./worker.js"

/** The first is the baseline. The last three are installed in `peers/`. */
const modules = {
  "mysql2 pool": "clients/bare.js",
  "effect-fanout": "clients/fanout.js",
  "effect-fanout, plain": "clients/plain.js",
  "effect-fanout 4": "../../../effect4/bench.js?style=fanout",
  "effect-fanout 4, plain": "../../../effect4/bench.js?style=plain",
  "Effect 3 stock": "clients/stock.js",
  "Effect 4 stock": "../peers/effect4.js",
  Kysely: "../peers/kysely.js",
  Knex: "../peers/knex.js"
}

export type ClientName = keyof typeof modules

export const everyClient = Object.keys(modules) as ReadonlyArray<ClientName>

/** Plain statements are cancelled in the same way as declared ones. */
export const oneOfEach: ReadonlyArray<ClientName> = everyClient.filter((name) => !name.endsWith(", plain"))

/** After fewer fan-outs, the compiler's threads are still part of a client's CPU time. */
const untilCompiled = 5000

export interface Contender {
  readonly name: ClientName
  readonly run: Worker<typeof Load>
}

export interface Arena {
  readonly url: string
  /** Starts a client, and runs `warmUp` fan-outs on it unmeasured. `via` is the URL of a proxy. */
  readonly enter: (name: ClientName, warmUp?: number, via?: string) => Effect.Effect<Contender, unknown, Scope.Scope>
  /** The threads that are in one of the storm's SLEEPs. */
  readonly sleepers: Effect.Effect<ReadonlyArray<{ readonly id: number }>, unknown>
  /** Ends the statements that a client left running or queued, so that the next has a quiet server. */
  readonly calm: Effect.Effect<void, unknown>
  /** One of the server's status counters. */
  readonly count: (name: "Connections" | "Com_kill") => Effect.Effect<number, unknown>
  /** The server, as root. */
  readonly sql: SqlClient.SqlClient
}

interface Options {
  readonly tls?: boolean
  /** More arguments for the server. */
  readonly args?: ReadonlyArray<string>
}

export const makeArena = (options: Options = {}): Effect.Effect<Arena, unknown, Scope.Scope> =>
  Effect.gen(function* () {
    const server = yield* LocalServer.make({
      tls: options.tls,
      args: ["--max-connections=1000", ...(options.args ?? [])]
    })
    const admin = MysqlClient.layer({ url: server.rootUrl, maxConnections: 1 })
    const sql = Context.get(yield* Layer.build(admin), SqlClient.SqlClient)
    const rows = Array.makeBy(items, (index) => ({ id: index + 1, name: `Item ${index + 1}`, qty: index % 10 }))
    yield* sql`CREATE TABLE items (id INT PRIMARY KEY, name VARCHAR(40) NOT NULL, qty INT NOT NULL)`
    yield* sql`INSERT INTO items ${sql.insert(rows)}`

    const url = new URL(Redacted.value(server.url))
    if (options.tls) url.searchParams.set("ssl", JSON.stringify({ ca: server.ca }))
    const sleepers = sql<{ id: number }>`SELECT id AS id FROM information_schema.processlist WHERE state = 'User sleep'`
    const killAll = Effect.tap(
      sleepers,
      Effect.forEach(({ id }) => Effect.ignore(sql`KILL QUERY ${id}`.unprepared))
    )
    return {
      url: url.href,
      enter: (name, warmUp = untilCompiled, via = url.href) =>
        Effect.gen(function* () {
          const run = yield* spawn<typeof Load>(new URL("loads/statements.js", import.meta.url))
          yield* run("open", new URL(modules[name], import.meta.url).href, via)
          yield* run("pointReads", warmUp)
          return { name, run }
        }),
      sleepers,
      calm: Effect.asVoid(Effect.repeat(Effect.delay(killAll, "20 millis"), { until: Array.isEmptyReadonlyArray })),
      count: (name) =>
        Effect.map(sql<{ Value: string }>`SHOW GLOBAL STATUS LIKE ${name}`.unprepared, ([row]) => Number(row?.Value)),
      sql
    }
  })
