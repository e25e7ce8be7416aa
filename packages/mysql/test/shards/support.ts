import type { Database, Shards } from "@effect-fanout/core"
import * as Reactivity from "@effect/experimental/Reactivity"
import { Effect, Redacted } from "effect"
import { MysqlShards } from "../../src/index.js"
import { freshDatabase, admin as root, type Untyped } from "../support/index.js"

export const makeShards = (options) => Effect.provide(MysqlShards.make(options), Reactivity.layer)

/**
 * Schemas s0, s1, … on the shared server, as a set. `db` is one more database, for the table that holds all the rows.
 * `each` runs SQL in every shard, and `at` in one.
 */
export const freshShards = (count, options = {}) =>
  Effect.gen(function* () {
    const db = yield* freshDatabase
    const names = Array.from({ length: count }, (_, index) => `s${index}`)
    const schema = (name) => `${db.name}${name}`
    const forAll = (sql) => root(names.map((name) => sql(schema(name))).join(";"))
    yield* Effect.acquireRelease(
      forAll((name) => `CREATE DATABASE ${name}; GRANT ALL ON ${name}.* TO ${db.name}`),
      () => Effect.orDie(forAll((name) => `DROP DATABASE IF EXISTS ${name}`))
    )
    const config = (more = {}) =>
      Object.fromEntries(names.map((name) => [name, { url: db.url, schema: schema(name), ...options, ...more }]))
    return {
      db,
      names,
      schema,
      config,
      shards: yield* makeShards({ shards: config() }),
      each: (sql) => forAll((name) => `USE ${name}; ${sql}`),
      at: (name, sql, values?) => root(`USE ${schema(name)}; ${sql}`, values)
    }
  })

export const range = (count) => Array.from({ length: count }, (_, index) => index)
export const ids = (rows) => rows.map(({ id }) => id)
export const everything = (sql: Database.Database) => sql<Untyped>`SELECT * FROM t`

/** Shards with a table t, whose rows are dealt out in turn. */
export const withRows = (count, definition, rows, options?) =>
  Effect.gen(function* () {
    const set = yield* freshShards(count, options)
    yield* set.each(`CREATE TABLE t (${definition}) CHARSET utf8mb4`)
    for (const [index, name] of set.names.entries()) {
      const own = rows.filter((_, at) => at % count === index)
      if (own.length > 0) yield* set.at(name, "INSERT INTO t VALUES ?", [own])
    }
    return set
  })

/** A URL like `url`, for another schema. */
export const inSchema = (url, schema) => Redacted.make(new URL(schema, Redacted.value(url)).href)

/** Reads every page, and gives their rows. */
export const allPages = (shards: Shards.Shards<Untyped>, select, options) =>
  Effect.gen(function* () {
    const pages: Array<ReadonlyArray<Untyped>> = []
    let after
    do {
      const page = yield* shards.page(select, { ...options, after })
      pages.push(page.rows)
      after = page.next
    } while (after !== undefined)
    return pages
  })
