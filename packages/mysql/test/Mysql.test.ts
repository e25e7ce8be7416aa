import { Database, Deadline } from "@effect-fanout/core"
import * as Reactivity from "@effect/experimental/Reactivity"
import { NodeContext } from "@effect/platform-node"
import { SqlClient } from "@effect/sql"
import { MysqlClient, MysqlMigrator } from "@effect/sql-mysql2"
import { describe, expect, it, vi } from "@effect/vitest"
import { Cause, Config, ConfigProvider, Effect, Exit, Fiber, Redacted, Scope, String, TestClock } from "effect"
import { createConnection } from "node:net"
import { inspect } from "node:util"
import { Mysql } from "../src/index.js"
import { FaultProxy, LocalServer } from "../src/testing/index.js"
import { admin, connect, eventually, flavor, freshDatabase, queryAt, server } from "./support/index.js"

const make = (options) => Effect.provide(Mysql.make(options), Reactivity.layer)
const first = (options, sql) =>
  Effect.scoped(Effect.flatMap(make(options), (db) => db.query(db.unsafe(sql)))).pipe(Effect.map(([row]) => row))
const who = (options) => first(options, "SELECT SUBSTRING_INDEX(USER(), '@', 1) AS user, DATABASE() AS db")
const refusal = (options) => Effect.flip(who(options))

const withUrl = (url, change) => Redacted.make(Object.assign(new URL(Redacted.value(url)), change).href)

/** Every way in which an error gets printed. */
const printed = (error) =>
  [
    `${error}`,
    JSON.stringify(error),
    inspect(error, { depth: 20, showHidden: true, customInspect: false }),
    Cause.pretty(Cause.fail(error), { renderErrorCause: true })
  ].join("\n")

describe("the layers", () => {
  it.scopedLive("provide one object as Database, SqlClient and MysqlClient", () =>
    Effect.gen(function* () {
      const options = { url: (yield* freshDatabase).url, transformResultNames: String.snakeToCamel }
      yield* Effect.gen(function* () {
        const [db, sql, mysql] = yield* Effect.all([Database.Database, SqlClient.SqlClient, MysqlClient.MysqlClient])
        expect(sql).toBe(db)
        expect(mysql).toBe(db)
        expect(mysql[MysqlClient.TypeId]).toBe(MysqlClient.TypeId)
        expect(mysql.config).toBe(options)
        expect(yield* sql`SELECT ${7} AS lucky_number`).toEqual([{ luckyNumber: 7 }])
      }).pipe(Effect.provide(Mysql.layer(options)))
    })
  )

  it.scopedLive("read Config, run MysqlMigrator, and leave no connection", () =>
    Effect.gen(function* () {
      const db = yield* freshDatabase
      const create = Effect.flatMap(SqlClient.SqlClient, (sql) => sql`CREATE TABLE t AS SELECT 1 AS id`)
      const migrate = MysqlMigrator.run({ loader: MysqlMigrator.fromRecord({ "1_create": create }) })
      const applied = yield* Effect.all([migrate, migrate]).pipe(
        Effect.provide([NodeContext.layer, Mysql.layerConfig({ url: Config.redacted("URL") })]),
        Effect.withConfigProvider(ConfigProvider.fromJson({ URL: Redacted.value(db.url) }))
      )
      expect(applied).toEqual([[[1, "create"]], []])
      expect(yield* db.admin("SELECT * FROM t")).toEqual([{ id: 1 }])
      yield* eventually(db.connections, (open) => open.length === 0)
    })
  )

  it.scopedLive("keep the password out of a session or a query that is printed", () =>
    Effect.gen(function* () {
      const { password, url } = yield* freshDatabase
      const db = yield* make({ url })
      const dump = inspect([yield* db.session, db.query(db`SELECT 1`), db], { depth: Infinity, showHidden: true })
      expect(dump.includes(password)).toBe(false)
    })
  )

  it.scopedLive("close without raising the server's Aborted_clients, with TLS or without", () =>
    Effect.gen(function* () {
      const { ca, rootUrl, url } = yield* LocalServer.make({ flavor, tls: true })
      const root = yield* connect(rootUrl)
      const others = root.query("SELECT id FROM information_schema.processlist WHERE user = 'app'")
      for (const options of [{ url }, { url, ssl: { ca } }]) yield* who(options)
      yield* eventually(others, (open) => open.length === 0)
      expect(yield* root.query("SHOW GLOBAL STATUS LIKE 'Aborted_clients'")).toMatchObject([{ Value: "0" }])
    })
  )

  it.scopedLive("cancel when the pool is full", () =>
    Effect.gen(function* () {
      const fresh = yield* freshDatabase
      yield* fresh.admin("CREATE TABLE t (id INT)")
      yield* fresh.lockTable("t")
      const db = yield* make({ url: fresh.url, maxConnections: 2, cleanupBudget: "30 seconds" })
      const readers = yield* Effect.forkAll(Array(5).fill(db`SELECT * FROM t`.unprepared))
      yield* eventually(fresh.running, (found) => found.length === 2)
      const before = (yield* fresh.connections).map(({ id }) => id)
      yield* Fiber.interrupt(readers)
      yield* eventually(db.stats, ({ idle }) => idle === 2)
      expect(yield* fresh.running).toEqual([])
      expect((yield* fresh.connections).map(({ id }) => id)).toEqual(before)
      expect(before).toHaveLength(3)
    })
  )

  it.scoped("still stop a statement when the control connection has gone silent", () =>
    Effect.gen(function* () {
      const fresh = yield* freshDatabase
      const proxy = yield* FaultProxy.make(fresh.url)
      const db = yield* make({ url: proxy.url })
      const running = yield* Effect.fork(db`SELECT BENCHMARK(100000000000, SHA2('x', 256))`.unprepared)
      yield* eventually(fresh.running, (found) => found.some(({ sql }) => sql.includes("BENCHMARK")))
      const hold = yield* proxy.hold(/^KILL/)
      yield* Fiber.interrupt(running)
      yield* hold.reached
      yield* TestClock.adjust("1 second")
      expect(yield* eventually(fresh.running, (found) => found.length === 0)).toEqual([])
    })
  )
})

describe("the address", () => {
  it.scopedLive("can be given in parts, where an empty string is unset", () =>
    Effect.gen(function* () {
      const { name, password } = yield* freshDatabase
      const parts = { host: server.host, port: server.port, username: name, password: Redacted.make(password) }
      expect(yield* who({ ...parts, database: name })).toEqual({ user: name, db: name })
      const blanks = { url: Redacted.make(""), database: "", socketPath: "", name: "", connectionTTL: "" }
      expect(yield* who({ ...parts, ...blanks })).toEqual({ user: name, db: null })
    })
  )

  it.scopedLive("can hold any password, once it is escaped", () =>
    Effect.gen(function* () {
      const { name, url } = yield* freshDatabase
      const password = "p@ss/wörd:#?%41 +&"
      yield* admin(`ALTER USER ${name} IDENTIFIED BY ?`, [password])
      const escaped = withUrl(url, { password: encodeURIComponent(password), search: "allowPublicKeyRetrieval=true" })
      expect(yield* who({ url: escaped })).toEqual({ user: name, db: name })
    })
  )

  it.scopedLive("can be a Unix socket", () =>
    Effect.gen(function* () {
      const { url } = yield* freshDatabase
      const peer = "SELECT host FROM information_schema.processlist WHERE id = CONNECTION_ID()"
      const { socketPath } = server
      expect(yield* first({ url, socketPath }, peer)).toEqual({ host: "localhost" })
      expect(yield* first({ url: withUrl(url, { search: `socketPath=${socketPath}` }) }, peer)).toEqual({
        host: "localhost"
      })
      expect(yield* first({ url }, peer)).toEqual({ host: expect.stringMatching(/:\d+$/) })
    })
  )

  it.scopedLive("takes mysql2's options from both the URL and poolConfig, with nothing on the console", () =>
    Effect.gen(function* () {
      const noise = yield* Effect.acquireRelease(
        Effect.sync(() => vi.spyOn(console, "error")),
        (spy) => Effect.sync(() => spy.mockRestore())
      )
      const url = withUrl((yield* freshDatabase).url, { search: "decimalNumbers=true&connectionLimit=3" })
      const poolConfig = {
        dateStrings: true,
        maxIdle: 1,
        queueLimit: 0,
        waitForConnections: true,
        resetOnRelease: true
      }
      const db = yield* make({ url, poolConfig })
      expect(yield* db`SELECT 1.5 AS n, DATE '2024-01-02' AS d`).toEqual([{ n: 1.5, d: "2024-01-02" }])
      expect(yield* db.stats).toMatchObject({ maxConnections: 3 })
      expect(noise).not.toHaveBeenCalled()
    })
  )
})

describe("TLS", () => {
  it.scopedLive("works with a trusted certificate, for KILL too, and names one that is not trusted", () =>
    Effect.gen(function* () {
      const { ca, url } = yield* LocalServer.make({ flavor, tls: true, args: ["--require-secure-transport=ON"] })
      const db = yield* make({ url, ssl: Object.freeze({ ca, verifyIdentity: true }), cleanupBudget: "30 seconds" })
      expect((yield* db`SHOW SESSION STATUS LIKE 'Ssl_version'`)[0].Value).toMatch(/^TLS/)

      const sleeper = yield* Effect.fork(db`SELECT SLEEP(600)`)
      const sleeping = db`SELECT id FROM information_schema.processlist WHERE info = 'SELECT SLEEP(600)'`
      yield* eventually(sleeping, (found) => found.length === 1)
      yield* Fiber.interrupt(sleeper)
      yield* eventually(sleeping, (found) => found.length === 0)

      for (const options of [{ url, ssl: true }, { url: withUrl(url, { search: "ssl=true" }) }]) {
        const error = yield* refusal(options)
        expect(error).toMatchObject({ reason: "connectionFailed", message: expect.stringMatching(/self.signed/) })
      }
    })
  )

  it.scopedLive("checks the certificate against an IP address, and not against localhost", () =>
    Effect.gen(function* () {
      const { ca, host, port, url } = yield* LocalServer.make({ flavor, tls: true })
      const error = yield* refusal({
        url: withUrl(url, { hostname: "127.0.0.2" }),
        ssl: { ca, verifyIdentity: true },
        poolConfig: { stream: () => createConnection(port, host) }
      })
      expect(error.message).toContain("127.0.0.2 is not in the cert's list")
    })
  )

  it.scopedLive("is never skipped for a server that lacks it", () =>
    Effect.gen(function* () {
      const error = yield* refusal({ url: (yield* freshDatabase).url, ssl: { rejectUnauthorized: false } })
      expect(error.message).toContain("HANDSHAKE_NO_SSL_SUPPORT")
    })
  )

  it.scopedLive("is needed for a first login only where mysql2 needs it, and the error says what to do", () =>
    Effect.gen(function* () {
      const { name, password, url } = yield* freshDatabase
      // This drops the password from MySQL's cache. MariaDB's default login has none.
      yield* admin(`ALTER USER ${name} IDENTIFIED BY ?`, [password])
      const outcome = (effect) =>
        Effect.match(effect, { onSuccess: () => "in", onFailure: (error: Error) => error.message })
      const [bare, ours] = [yield* outcome(queryAt(url, "DO 0")), yield* outcome(who({ url }))]
      expect(bare).toMatch(flavor === "mysql" ? /public key/ : /^in$/)
      expect(ours).toMatch(flavor === "mysql" ? /needs ssl, .*allowPublicKeyRetrieval/ : /^in$/)
      expect(yield* who({ url, poolConfig: { allowPublicKeyRetrieval: true } })).toMatchObject({ user: name })
    })
  )
})

describe.each([true, false])("a connection that fails (cancel: %s)", (cancel) => {
  it.scopedLive("names a wrong password, and does not show it", () =>
    Effect.gen(function* () {
      const url = withUrl((yield* freshDatabase).url, { password: "hunter2" })
      const error = yield* refusal({ url, cancel, socketPath: server.socketPath })
      expect(error).toMatchObject({ _tag: "SqlError", reason: "accessDenied", errno: 1045, retryable: false })
      expect(error.message).toContain("ER_ACCESS_DENIED_ERROR")
      expect(printed(error)).not.toContain("hunter2")
    })
  )

  it.scopedLive("names an unknown database", () =>
    Effect.gen(function* () {
      const error = yield* refusal({ url: withUrl(server.rootUrl, { pathname: "nowhere" }), cancel })
      expect(error).toMatchObject({ _tag: "SqlError", reason: "unknownDatabase", errno: 1049 })
      expect(printed(error)).not.toContain(new URL(Redacted.value(server.rootUrl)).password)
    })
  )

  it.scopedLive("does not call a setting that the server refuses retryable", () =>
    Effect.gen(function* () {
      for (const [sessionVariables, errno] of [
        [{ no_such_setting: 1 }, 1193],
        [{ time_zone: "Nowhere" }, 1298]
      ]) {
        const error = yield* refusal({ url: server.rootUrl, cancel, sessionVariables })
        expect(error).toMatchObject({ reason: "connectionFailed", errno, retryable: false })
      }
    })
  )

  it.scopedLive("names a closed port or a missing socket, and recovers", () =>
    Effect.gen(function* () {
      const { password, url } = yield* freshDatabase
      const proxy = yield* FaultProxy.make(url)
      yield* proxy.refuse
      const db = yield* make({ url: proxy.url, cancel })
      const error = yield* Effect.flip(db.query(db`SELECT 1`))
      expect(error).toMatchObject({ reason: "connectionFailed", errno: undefined, retryable: true })
      expect(error.message).toContain("ECONNREFUSED")
      expect(printed(error)).not.toContain(password)
      yield* proxy.heal
      expect(yield* db`SELECT 1 AS n`).toEqual([{ n: 1 }])
      expect((yield* refusal({ url, cancel, socketPath: `${server.socketPath}.gone` })).message).toContain("ENOENT")
    })
  )

  it.scoped("ends at the deadline or at connectTimeout on a silent port, and leaves no socket", () =>
    Effect.gen(function* () {
      const { password, url } = yield* freshDatabase
      const proxy = yield* FaultProxy.make(url)
      yield* proxy.silence
      const scope = yield* Scope.make()
      const db = yield* Scope.extend(make({ url: proxy.url, cancel, connectTimeout: "3 seconds" }), scope)
      const patient = yield* Effect.fork(Effect.flip(db.query(db`SELECT 1`)))
      const hurried = yield* Effect.fork(Effect.flip(Deadline.within(db`SELECT 1`, "1 second")))
      yield* eventually(proxy.connections, ({ open }) => open > 0)
      yield* TestClock.adjust("1 second")
      expect(yield* Fiber.join(hurried)).toMatchObject({ _tag: "DeadlineExceeded" })
      yield* TestClock.adjust("2 seconds")
      const error = yield* Fiber.join(patient)
      expect(error).toMatchObject({ reason: "connectionFailed", message: expect.stringContaining("ETIMEDOUT") })
      expect(printed(error)).not.toContain(password)
      // The pool goes on probing the server in the background.
      yield* Scope.close(scope, Exit.void)
      yield* eventually(proxy.connections, ({ open }) => open === 0)
    })
  )
})

describe("bad options", () => {
  const url = Redacted.make("mysql://app:hunter2@127.0.0.1/app")
  const urls = [
    "app:hunter2@127.0.0.1/app",
    "127.0.0.1:3306",
    "postgres://app:hunter2@127.0.0.1/app",
    "mysql:app:hunter2",
    "mysql://app:hunter2@127.0.0.1:99999/app",
    "mysql://app:hunter2%@127.0.0.1/app",
    "mysql://app:hunter2/x@127.0.0.1/app",
    "mysql://app:12/hunter2@127.0.0.1/app",
    "mysql://app:12?hunter2@127.0.0.1/app",
    "mysql://app:12#hunter2@127.0.0.1/app"
  ]
  const cases = [
    ...urls.map((text) => [{ url: Redacted.make(text) }, "url is malformed"]),
    [{ url: Redacted.value(url) }, "url must be a string wrapped in Redacted.make"],
    [{ password: "hunter2" }, "password must be a string wrapped in Redacted.make"],
    [{ url: withUrl(url, { search: "tls=custom" }) }, "tls must be one of"],
    [{ url: withUrl(url, { search: "sssl=true" }) }, `The URL has no option "sssl". Did you mean "ssl"?`],
    [{ url: withUrl(url, { search: "connection_limit=many" }) }, "maxConnections"],
    [{ url: withUrl(url, { search: "timeout=soon" }) }, "connectTimeout"],
    [{ url: withUrl(url, { search: "useSSL=false" }), ssl: true }, "contradicts"],
    [{ url: withUrl(url, { search: "ssl-mode=SOMETIMES" }) }, "ssl-mode must be one of"],
    [{ url: withUrl(url, { search: "sslaccept=any" }) }, "sslaccept must be one of"],
    [{ url: withUrl(url, { search: "ssl-mode=DISABLED" }), ssl: true }, "contradicts"],
    [{ url: withUrl(url, { search: "ssl-mode=REQUIRED" }), ssl: false }, "contradicts"],
    [{ url: withUrl(url, { search: "ssl-mode=VERIFY_CA" }), ssl: { rejectUnauthorized: false } }, "contradicts"],
    [{ url: withUrl(url, { search: "ssl-ca=no-such-file.pem" }) }, "ssl-ca names a file that cannot be read"],
    ...["Europe/Paris", "+2", "+15:00", "local", 2].map((timeZone) => [{ url, timeZone }, "timeZone must be"]),
    [{ url, timeZone: "UTC", sessionVariables: { time_zone: "+02:00" } }, "timeZone contradicts"],
    [{ url, timeZone: "UTC", poolConfig: { timezone: "+02:00" } }, "timeZone contradicts"],
    [{ url, credentials: { password: "hunter2" } }, "credentials must be an Effect"],
    [{ url, disablePreparedStatements: true, protocol: "prepared" }, "disablePreparedStatements contradicts"],
    [{ url: withUrl(url, { search: "charset=klingon" }) }, "Unknown charset"],
    [{ url: withUrl(url, { search: "timezone=Europe/Paris" }) }, "timezone"],
    [{ url: withUrl(url, { port: "0" }) }, "port"],
    [{ url, port: NaN }, "port"],
    [{ url, maxConnections: 0 }, "maxConnections"],
    [{ url, connectionTTL: "soon" }, "idleTimeout"],
    [{ url, maxPreparedStatements: 0 }, "maxPreparedStatements"],
    [{ url, protocol: "binary" }, "protocol"],
    [{ url, cancel: "false" }, "cancel"],
    [{ url, affectedRows: "all" }, "affectedRows"],
    [{ url, ssl: "no such profile" }, "SSL profile"],
    ...[0, -1, NaN, "soon", "50 days"].map((statementTimeout) => [{ url, statementTimeout }, "statementTimeout"]),
    [{ url, sessionVariables: { "a = 1, GLOBAL b": 1 } }, "sessionVariables"],
    [{ url, sessionVariables: { AUTOCOMMIT: 0 } }, "AUTOCOMMIT"],
    [{ url, sessionVariables: { time_zone: { a: 1 } } }, "sessionVariables.time_zone"],
    [{ url, poolConfig: { queryFormat: () => "" } }, "queryFormat"]
  ]

  for (const [index, [options, cause]] of cases.entries()) {
    it.scoped(`${index}: ${cause}`, () =>
      Effect.gen(function* () {
        const error = yield* Effect.flip(make(options))
        expect(error).toMatchObject({
          _tag: "Rejected",
          reason: "invalid",
          message: expect.stringContaining(cause as string)
        })
        expect(printed(error)).not.toContain("hunter2")
      })
    )
  }
})
