// No layer runs with an option that nobody reads. None of these connects.
import { FakeCluster, FakeServer } from "@effect-fanout/core/testing"
import type { MysqlClientConfig } from "@effect/sql-mysql2/MysqlClient"
import { expect, it } from "@effect/vitest"
import { Cause, Config, Effect, Exit, Layer, Redacted } from "effect"
import { Mysql, MysqlCluster, MysqlReplicas, MysqlShards } from "../src/index.js"
import { LocalServer } from "../src/testing/index.js"
import { server, type Untyped } from "./support/index.js"

const url = server.rootUrl
const build = (layer) => (options: Untyped) => Layer.build<never, Error, never>(layer(options))
const [single, cluster, replicas, shards] = [Mysql, MysqlCluster, MysqlReplicas, MysqlShards].map(({ layer }) =>
  build(layer)
) as Untyped

const cases: ReadonlyArray<readonly [string, Effect.Effect<unknown, unknown, Untyped>]> = [
  ['no option "tls". Did you mean "ssl"?', single({ url, tls: true })],
  ['no option "timezone". Did you mean "timeZone"?', single({ url, timezone: "Z" })],
  ['ssl has no option "verifyIdenty". Did you mean "verifyIdentity"?', single({ url, ssl: { verifyIdenty: true } })],
  ['poolConfig has no option "tls". Did you mean "ssl"?', single({ url, poolConfig: { tls: true } })],
  ['no option "tabel". Did you mean "table"?', single({ url, ledger: { tabel: "t" } })],
  ["cleanup must be", single({ url, cleanup: "drain" })],
  ['The cluster has no option "server". Did you mean "servers"?', cluster({ server: { a: { url } } })],
  ['The cluster has no option "url"', cluster({ url, servers: { a: { url } } })],
  ['Server "a": The database has no option "tls"', cluster({ servers: { a: { url, tls: true } } })],
  ['no option "replica". Did you mean "replicas"?', replicas({ replica: { a: { url } } })],
  ['no option "maxlag". Did you mean "maxLag"?', replicas({ replicas: { a: { url } }, maxlag: 1000 })],
  ['Replica "a": The database has no option "tls"', replicas({ replicas: { a: { url, tls: true } } })],
  ['no option "shard". Did you mean "shards"?', shards({ shard: { a: { url } } })],
  ['no option "shard".', build(MysqlShards.layerConfig)({ shard: { a: { url: Config.succeed(url) } } })],
  [
    'Shard "b": It has no option "shema". Did you mean "schema"?',
    shards({ shards: { a: { url }, b: { url, shema: "b" } } })
  ],
  ['Shard "a": The cluster has no option "tls"', shards({ shards: { a: { servers: { a: { url } }, tls: true } } })],
  ['no option "flavour". Did you mean "flavor"?', build(FakeServer.layer)({ flavour: "mysql" })],
  ['no option "databse". Did you mean "database"?', build(FakeServer.layer)({ databse: {} })],
  ['no option "max". Did you mean "maxConnections"?', build(FakeServer.layer)({ database: { max: 1 } })],
  ['no option "scripts". Did you mean "script"?', FakeServer.make({ scripts: [] } as Untyped)],
  [
    'no option "readonly". Did you mean "readOnly"?',
    Effect.flatMap(FakeServer.make(), (fake) => fake.faults({ readonly: true } as Untyped))
  ],
  ['no option "server". Did you mean "servers"?', build(FakeCluster.layer)({ server: ["a"] })],
  ['no option "ssl"', LocalServer.make({ ssl: true } as Untyped)]
]

for (const [index, [message, make]] of cases.entries()) {
  it.scoped(`${index}: ${message}`, () =>
    Effect.gen(function* () {
      const exit = yield* Effect.exit(make as Effect.Effect<unknown, unknown>)
      expect(Exit.isFailure(exit) && Cause.squash(exit.cause)).toMatchObject({
        reason: "invalid",
        message: expect.stringContaining(message)
      })
    })
  )
}

it.scoped("every option of the stock client is taken", () =>
  Effect.gen(function* () {
    const stock = {
      url,
      host: server.host,
      port: server.port,
      database: "app",
      username: "app",
      password: Redacted.make("secret"),
      maxConnections: 3,
      connectionTTL: "1 minute",
      poolConfig: { uri: Redacted.value(url), gracefulEnd: true, maxIdle: 1, Promise, charset: "utf8mb4", flags: [] },
      disablePreparedStatements: true,
      spanAttributes: {},
      transformResultNames: String,
      transformQueryNames: String
    }
    const complete: Record<keyof MysqlClientConfig, unknown> = stock
    expect(Exit.isSuccess(yield* Effect.exit(single(complete) as Effect.Effect<unknown>))).toBe(true)
  })
)
