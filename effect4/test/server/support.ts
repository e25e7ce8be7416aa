// Runs each test on Effect 4's stock client and on ours, with the same expectations.
import { Mysql } from "@effect-fanout/mysql"
import { FaultProxy } from "@effect-fanout/mysql/testing"
import { MysqlClient } from "@effect/sql-mysql2"
import { Clock, Effect, Layer, Redacted, Schedule, String } from "effect"
import { Reactivity } from "effect/reactivity"
import { SqlClient } from "effect/sql"
import * as mysql from "mysql2/promise"
import { randomBytes } from "node:crypto"
import { describe, inject, it } from "vitest"
import { type Body, run } from "../support.js"

declare module "vitest" {
  interface ProvidedContext {
    server: { flavor: "mysql" | "mariadb"; host: string; port: number; rootUrl: string }
  }
}

export const { flavor, host, port, rootUrl } = inject("server")

const layers = { stock: MysqlClient.layer, ours: Mysql.layer }

const schema = `
  CREATE TABLE pets (id INT PRIMARY KEY AUTO_INCREMENT, pet_name VARCHAR(50) NOT NULL, kind VARCHAR(10) NOT NULL,
    UNIQUE KEY one_name (pet_name));
  INSERT INTO pets (pet_name, kind) VALUES ('Rex', 'dog'), ('Tom', 'cat'), ('Fido', 'dog')`

export interface Site {
  readonly client: keyof typeof layers
  readonly database: string
  /** Another client of the same kind, on the same database. */
  readonly open: (more?: MysqlClient.MysqlClientConfig) => Effect.Effect<SqlClient.SqlClient, unknown, unknown>
}

type Program = (sql: SqlClient.SqlClient, site: Site) => ReturnType<Body>

const freshDatabase = Effect.fnUntraced(function* (tables: string) {
  const database = `t${randomBytes(6).toString("hex")}`
  const link = yield* Effect.acquireRelease(
    Effect.promise(() => mysql.createConnection({ uri: rootUrl, multipleStatements: true })),
    (link) => Effect.promise(() => link.query(`DROP DATABASE ${database}`).finally(() => link.end()))
  )
  const admin = (sql: string) => Effect.promise(async () => (await link.query<Array<mysql.RowDataPacket>>(sql))[0])
  yield* admin(`CREATE DATABASE ${database}; USE ${database}; ${tables}`)
  return { admin, database }
})

/** A scoped database behind a FaultProxy. `admin` goes around the proxy. */
export const freshSite = Effect.fnUntraced(function* (tables = "DO 0") {
  const site = yield* freshDatabase(tables)
  return { ...site, proxy: yield* FaultProxy.make(Redacted.make(new URL(site.database, rootUrl).href)) }
})

export const onLiveClock = Effect.provideService(Clock.Clock, Clock.Clock.defaultValue())

/** Repeats an effect on the live clock until it gives a value that passes `test`. */
export const until = <A, E, R>(effect: Effect.Effect<A, E, R>, test: (value: A) => boolean) =>
  effect.pipe(
    Effect.filterOrFail(test, (last) => new Error(`Waited in vain for ${test}. Last value: ${JSON.stringify(last)}`)),
    Effect.retry({ schedule: Schedule.spaced("20 millis"), times: 1500 }),
    onLiveClock
  )

const runOn = (client: Site["client"], program: Program) =>
  Effect.gen(function* () {
    const { database } = yield* freshDatabase(schema)
    const { password, username } = new URL(rootUrl)
    const layerOf = (more = {}): Layer.Layer<SqlClient.SqlClient, unknown> =>
      layers[client]({
        ...{ host, port, database, username, password: Redacted.make(password) },
        ...{ transformQueryNames: String.camelToSnake, transformResultNames: String.snakeToCamel },
        ...more
      })
    const open = (more) => Effect.flatMap(Layer.build(layerOf(more)), (all) => Effect.provide(sqlClient, all))
    const test = Effect.flatMap(sqlClient, (sql) => Effect.gen(() => program(sql, { client, database, open })))
    yield* Effect.provide(Effect.scoped(test), Layer.merge(layerOf(), Reactivity.layer))
  })

const sqlClient = Effect.service(SqlClient.SqlClient)

export const onBoth = (name: string, program: Program): void =>
  void describe(name, () => {
    for (const client of ["stock", "ours"] as const) it(client, ({ signal }) => run(runOn(client, program), signal))
  })

export const names = (sql: SqlClient.SqlClient) =>
  Effect.map(sql`SELECT pet_name FROM pets ORDER BY id`.values, (rows) => rows.flat())

export const add = (sql: SqlClient.SqlClient, petName: string) =>
  sql`INSERT INTO pets ${sql.insert({ petName, kind: "fish" })}`

export const rolledBack = <A, E, R>(sql: SqlClient.SqlClient, effect: Effect.Effect<A, E, R>) =>
  Effect.flip(sql.withTransaction(Effect.flip(effect)))
