// Helpers for tests on real servers. They use bare mysql2, so they see the server independently of our driver.
import { Effect, Redacted, Schedule } from "effect"
import * as mysql from "mysql2/promise"
import { randomBytes } from "node:crypto"
import { inject } from "vitest"
import { onLiveClock } from "../../src/testing/internal/liveClock.js"

declare module "vitest" {
  interface ProvidedContext {
    server: { flavor: "mysql" | "mariadb"; host: string; port: number; socketPath: string; rootUrl: string }
  }
}

/** Rows, or whatever else a test knows that it gets. */
// eslint-disable-next-line @typescript-eslint/no-explicit-any
export type Untyped = any

const shared = inject("server")

/** "mysql" or "mariadb": the server of this test project. */
export const flavor = shared.flavor

/** For the few expectations that follow Effect itself, such as an exit code or the name of an attribute. */
export const onEffect4 = "forkChild" in Effect

/** The server that all test files share. A test that kills it or changes its globals must start its own. */
export const server = { ...shared, rootUrl: Redacted.make(shared.rootUrl) }

const attempt = <A>(work: () => Promise<A>) => Effect.tryPromise({ try: work, catch: (error): Untyped => error })

/** A scoped connection to a Redacted URL. `query` and `execute` give the rows, or fail with mysql2's error. */
export const connect = (url, options = {}) =>
  Effect.acquireRelease(
    attempt<Untyped>(() => mysql.createConnection({ uri: Redacted.value<string>(url), ...options })),
    (link) => Effect.sync(() => link.connection.stream.destroy())
  ).pipe(
    Effect.map((link) => {
      link.on("error", () => {})
      const by = (method) => (sql, values?) => attempt(async () => (await link[method](sql, values))[0])
      const close = Effect.sync(() => link.connection.stream.destroy())
      return { id: link.threadId, query: by("query"), execute: by("execute"), close }
    })
  )

/** Runs SQL on a connection of its own. */
export const queryAt = (url, sql, values?, options = {}) =>
  Effect.scoped(
    Effect.flatMap(connect(url, { multipleStatements: true, ...options }), (link) => link.query(sql, values))
  )

/** Runs SQL as root on the shared server. */
export const admin = (sql, values?) => queryAt(server.rootUrl, sql, values)

/** Repeats an effect on the live clock until it succeeds with a value that passes `test`, and returns that value. */
export const eventually = <A = Untyped, E = Untyped, R = never>(
  effect: Effect.Effect<A, E, R>,
  test: (value: NoInfer<A>) => unknown = () => true
) =>
  effect.pipe(
    Effect.filterOrFail(
      (value) => Boolean(test(value)),
      (value) => new Error(`Waited in vain for ${test}. Last value: ${JSON.stringify(value)}`)
    ),
    Effect.retry(Schedule.spaced("20 millis").pipe(Schedule.upTo("30 seconds"))),
    onLiveClock
  )

/** A scoped database with a user of its own, on the given LocalServer. */
export const freshDatabaseOn = ({ host, port, rootUrl, socketPath }) =>
  Effect.gen(function* () {
    const name = `t${randomBytes(6).toString("hex")}`
    const password = randomBytes(12).toString("hex")
    const url = Redacted.make(`mysql://${name}:${password}@${host}:${port}/${name}`)
    const asRoot = Redacted.make(new URL(name, Redacted.value(rootUrl)).href)
    const threads = (where) =>
      queryAt(
        rootUrl,
        `SELECT id AS id, command AS command, state AS state, info AS \`sql\`
         FROM information_schema.processlist WHERE user = ? AND ${where} ORDER BY id`,
        [name]
      )
    const connections = threads("TRUE")

    const drop = Effect.gen(function* () {
      // A thread that the test left behind could hold a lock that DROP would wait for.
      for (const { id } of yield* connections) yield* Effect.ignore(queryAt(rootUrl, "KILL ?", [id]))
      yield* queryAt(rootUrl, `DROP USER ${name}; DROP DATABASE IF EXISTS ${name}`)
    })
    yield* Effect.acquireRelease(
      queryAt(
        rootUrl,
        `CREATE DATABASE ${name}; CREATE USER ${name} IDENTIFIED BY ?; GRANT ALL ON ${name}.* TO ${name}`,
        [password]
      ),
      // A test's own server may be down by now.
      () =>
        drop.pipe(
          Effect.catchIf(
            (error) => error.code === "ECONNREFUSED",
            () => Effect.void
          ),
          Effect.orDie
        )
    )
    // After one login over the socket, MySQL accepts the password over plain TCP.
    yield* queryAt(url, "DO 0", [], { socketPath })
    yield* eventually(connections, (open) => open.length === 0)

    const hold = (...statements) =>
      Effect.gen(function* () {
        const link = yield* connect(asRoot)
        const release = yield* Effect.once(
          Effect.orDie(Effect.all(["ROLLBACK", "UNLOCK TABLES"].map((sql) => link.query(sql))))
        )
        for (const sql of statements) yield* link.query(sql)
        return { release }
      })

    return {
      /** The name of both the database and its user. */
      name,
      password,
      url,
      /** Runs SQL in this database as root, so it never shows among the user's threads. */
      admin: (sql, values?) => queryAt(asRoot, sql, values),
      /** The user's open connections, as `{ id, command, state, sql }`. */
      connections,
      /** Those of them that are running a statement. */
      running: threads("info IS NOT NULL AND command <> 'Prepare'"),
      /** Holds the row locks that a statement takes (`SELECT … FOR UPDATE`) until `release` or the scope's end. */
      lockRows: (sql) => hold("BEGIN", sql),
      /** Blocks reads and writes of a table until `release` or the scope's end. */
      lockTable: (table) => hold(`LOCK TABLES ${mysql.escapeId(table)} WRITE`)
    }
  })

/** A scoped database with a user of its own, on the shared server. */
export const freshDatabase = freshDatabaseOn(server)
