import type { Database, Rejected } from "@effect-fanout/core"
import type { SqlClient } from "@effect/sql"
import type { MysqlClient } from "@effect/sql-mysql2"
import { Config, type ConfigError, type Layer } from "effect"
import { expectTypeOf } from "vitest"
import { Mysql } from "../src/index.js"

type Services = Database.Database | SqlClient.SqlClient | MysqlClient.MysqlClient

declare const stock: MysqlClient.MysqlClientConfig
declare const stockConfig: Config.Config<MysqlClient.MysqlClientConfig>

expectTypeOf(Mysql.layer(stock)).toEqualTypeOf<Layer.Layer<Services, Rejected>>()
expectTypeOf(Mysql.layerConfig(stockConfig)).toEqualTypeOf<Layer.Layer<Services, ConfigError.ConfigError | Rejected>>()

Mysql.layerConfig({
  url: Config.redacted("URL"),
  maxConnections: Config.integer("POOL"),
  statementTimeout: Config.duration("CEILING"),
  cancel: Config.boolean("CANCEL"),
  ssl: Config.boolean("TLS")
})

// @ts-expect-error A password must be Redacted.
Mysql.layer({ password: "secret" })
