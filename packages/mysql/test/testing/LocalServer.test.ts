import { LocalServer } from "@effect-fanout/mysql/testing"
import { describe, expect, it } from "@effect/vitest"
import { Effect, Redacted } from "effect"
import { inspect } from "node:util"
import { afterEach, vi } from "vitest"
import { connect, eventually, flavor, queryAt, type Untyped } from "../support/index.js"

const refusal = (url, options?) => Effect.flip(queryAt(url, "DO 0", [], options))

afterEach(() => vi.unstubAllEnvs())

it.scoped("serves utf8mb4 on loopback and its socket, with the given options, to accounts with passwords", () =>
  Effect.gen(function* () {
    const server = yield* LocalServer.make({ args: ["--max-connections=17"] })
    const settings =
      "SELECT @@max_connections AS most, @@bind_address AS address, DATABASE() AS db, VERSION() AS version"
    const [row] = yield* queryAt(server.url, settings)
    expect(row).toMatchObject({ most: 17, address: "127.0.0.1", db: "app" })
    expect([server.flavor, row.version.includes("MariaDB")]).toEqual([flavor, flavor === "mariadb"])

    yield* queryAt(server.url, "CREATE TABLE t (s TEXT); INSERT INTO t VALUES ('🦆')")
    const { socketPath } = server
    expect(yield* queryAt(server.rootUrl, "SELECT s FROM t", [], { socketPath })).toEqual([{ s: "🦆" }])
    expect((yield* Effect.flip(queryAt(server.url, "CREATE DATABASE other"))).errno).toBe(1044)

    const noPassword = Redacted.make(`mysql://root@${server.host}:${server.port}`)
    expect((yield* refusal(noPassword)).errno).toBe(1045)
    expect((yield* refusal(noPassword, { socketPath })).errno).toBe(1045)
    expect((yield* refusal(server.url, { ssl: {} })).code).toBe("HANDSHAKE_NO_SSL_SUPPORT")
    expect(inspect(server, { depth: 5 })).not.toContain(new URL(Redacted.value(server.url)).password)
  })
)

it.scoped("comes back from a kill on the same port, with what was committed and no more", () =>
  Effect.gen(function* () {
    const server = yield* LocalServer.make()
    const link = yield* connect(server.url, { multipleStatements: true })
    yield* link.query("CREATE TABLE t (n INT); INSERT INTO t VALUES (1); BEGIN; INSERT INTO t VALUES (2)")
    yield* server.start
    expect(yield* link.query("SELECT n FROM t")).toHaveLength(2)

    yield* Effect.all([server.kill, server.kill])
    expect((yield* refusal(server.url)).code).toBe("ECONNREFUSED")
    yield* Effect.all([server.start, server.start], { concurrency: 2 })
    expect(yield* queryAt(server.url, "SELECT n FROM t")).toEqual([{ n: 1 }])
  })
)

it.effect("cannot be started once its scope has closed", () =>
  Effect.gen(function* () {
    const server = yield* Effect.scoped(LocalServer.make())
    expect((yield* Effect.flip(server.start)).message).toContain("scope has closed")
    expect((yield* refusal(server.url)).code).toBe("ECONNREFUSED")
  })
)

it.scoped("offers TLS that verifies against its own certificate only", () =>
  Effect.gen(function* () {
    const { ca, url } = yield* LocalServer.make({ tls: true })
    const [cipher] = yield* queryAt(url, "SHOW STATUS LIKE 'Ssl_cipher'", [], { ssl: { ca, verifyIdentity: true } })
    expect(cipher.Value).toMatch(/AES|CHACHA/)
    expect((yield* refusal(url, { ssl: {} })).message).toMatch(/self.signed/)
  })
)

it.scoped("replicates to read-only replicas, also after a replica and the primary were killed", () =>
  Effect.gen(function* () {
    const { primary, replicas } = yield* LocalServer.replicated({ replicas: 2 })
    const allHold = (count) =>
      Effect.forEach(replicas, ({ url }) =>
        eventually(queryAt(url, "SELECT n FROM t"), (rows) => rows.length === count)
      )
    yield* queryAt(primary.url, "CREATE TABLE t (n INT); INSERT INTO t VALUES (1)")
    expect(yield* allHold(1)).toEqual([[{ n: 1 }], [{ n: 1 }]])
    expect((yield* Effect.flip(queryAt(replicas[0].url, "DELETE FROM t"))).errno).toBe(1290)

    yield* replicas[0].kill
    yield* queryAt(primary.url, "INSERT INTO t VALUES (2)")
    yield* replicas[0].start
    yield* allHold(2)
    yield* Effect.all([primary.kill, primary.start, queryAt(primary.url, "INSERT INTO t VALUES (3)")])
    for (const rows of yield* allHold(3)) expect(rows).toEqual([{ n: 1 }, { n: 2 }, { n: 3 }])
  })
)

describe("names the cause of", () => {
  const other = flavor === "mysql" ? "mariadb" : "mysql"
  const binary = process.env[flavor === "mysql" ? "FANOUT_MYSQLD" : "FANOUT_MARIADBD"]

  it.scoped.each<Array<Untyped>>([
    ["an unknown option", LocalServer.make({ args: ["--no-such-option"] }), "start-failed", "no-such-option"],
    ["a missing binary", LocalServer.make({ binary: "/no/such/mysqld" }), "binary-missing", "/no/such/mysqld"],
    ["a binary that is no server", LocalServer.make({ binary: "true" }), "binary-missing", "true is not a"],
    ["a binary of the other flavour", LocalServer.make({ binary, flavor: other }), "binary-missing", `not a ${other}`],
    ["an unknown flavour", LocalServer.make({ flavor: "postgres" as never }), "invalid", "postgres"],
    ...[-1, 1.5, NaN, 17].map((n) => [`${n} replicas`, LocalServer.replicated({ replicas: n }), "invalid", `not ${n}`])
  ])("%s", ([, make, reason, text]) =>
    Effect.gen(function* () {
      const error: Untyped = yield* Effect.flip(make)
      expect([error._tag, error.reason]).toEqual(["LocalServerError", reason])
      expect(error.message).toContain(text)
    })
  )

  it.scoped("having no server, where an empty variable counts as unset", () =>
    Effect.gen(function* () {
      for (const name of ["PATH", "FANOUT_SERVERS", "FANOUT_MYSQLD", "FANOUT_MARIADBD"]) vi.stubEnv(name, "")
      expect((yield* Effect.flip(LocalServer.make())).message).toContain("No mysql or mariadb server is on PATH")
    })
  )
})
