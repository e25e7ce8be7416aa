import { describe, expect, it } from "@effect/vitest"
import { Effect, Either, Redacted } from "effect"
import { makeSettings } from "../../src/internal/config/settings.js"
import { driverOf } from "./support.js"

const settings = (options) => Either.getOrThrow(makeSettings(options))
const url = (text) => ({ url: Redacted.make(text) })

describe("settings", () => {
  it("read a URL as people write it", () => {
    expect(settings(url(" mariadb://a%40b:p@ss@[::1]:3307/my%20db?timezone=+02:00\n")).connection).toMatchObject({
      user: "a@b",
      password: "p@ss",
      host: "::1",
      port: 3307,
      database: "my db"
    })
  })

  it.each([
    ["mysql://db/shop?reconnect=true&parseTime=true&useUnicode=true&characterEncoding=UTF-8", { database: "shop" }],
    ["mysql://db/shop?useSSL=false&serverTimezone=UTC", { ssl: false, timezone: "Z" }],
    ["mysql://db/shop?timezone=UTC", { timezone: "Z" }],
    ["mysql://db/shop?serverTimezone=GMT%2B8", { timezone: "+08:00" }],
    ["mysql://db/shop?charset=utf8mb4,utf8&loc=Local", { charset: "utf8mb4", timezone: "local" }],
    ["mysql://db/shop?collation=utf8mb4_bin&charset=utf8mb4", { charset: "utf8mb4_bin" }],
    ["mysql://app@localhost/shop?socket=/run/db.sock", { socketPath: "/run/db.sock", ssl: false }],
    ["jdbc:mysql://db:3307/shop?user=app@db&password=123", { user: "app@db", password: "123", port: 3307 }],
    ["jdbc:mariadb://db/shop?allowMultiQueries=false", { host: "db", multipleStatements: false }],
    ["mysql://app:secret@tcp(db:3307)/shop", { host: "db", port: 3307, password: "secret" }],
    ["mysql://db/shop?useSSL=true&verifyServerCertificate=true", { ssl: { rejectUnauthorized: true } }],
    ["mysql://db/shop?sslaccept=strict&useSSL=false", { ssl: { rejectUnauthorized: true, verifyIdentity: true } }],
    ["mysql://db/shop?multiStatements=0&tls=1", { multipleStatements: false, ssl: { verifyIdentity: true } }],
    ["mysql://db/shop?useSSL=no&charset=utf8mb3", { ssl: false, charset: "utf8" }],
    ["mysql://db/shop?dateStrings=False&compress=True", { dateStrings: false, compress: true }],
    ["mysql://db/shop?useLocalSessionState=true&tinyInt1isBit=false&max_connection_lifetime=60", { host: "db" }],
    [
      "jdbc:mysql://db/shop?sslMode=VERIFY_IDENTITY&enabledTLSProtocols=TLSv1.2,TLSv1.3",
      { ssl: { verifyIdentity: true } }
    ],
    ["mysql://db/shop?tls=skip-verify", { ssl: { rejectUnauthorized: false } }]
  ])("read %s", (text, connection) => {
    expect(settings(url(text)).connection).toMatchObject(connection)
  })

  it("read the limits in another client's URL", () => {
    expect(settings(url("mysql://db?connection_limit=3&pool_timeout=5&connect_timeout=2")).pool).toEqual({
      maxConnections: 3,
      connectTimeout: 2000
    })
    expect(settings(url("mysql://db?timeout=1.5s")).pool).toEqual({ connectTimeout: 1500 })
    expect(settings(url("mysql://db?timeout=1m30s")).pool).toEqual({ connectTimeout: 90_000 })
    expect(settings(url("mysql://db?pool=5&timeout=5000")).pool).toEqual({ maxConnections: 5, connectTimeout: 5000 })
  })

  it("try TLS by default, except on this machine", () => {
    const isTried = (options) => settings(options).tlsIsOptional
    const local = [{}, { host: "LOCALHOST" }, { host: "127.0.0.9" }, { host: "::1" }, { host: "db", socketPath: "s" }]
    expect(local.filter(isTried)).toEqual([])
    const remote = [
      { host: "db" },
      { host: "10.0.0.1" },
      { host: "127.0.0.1.test" },
      url("mysql://db?requireSSL=false")
    ]
    expect(remote.filter(isTried)).toEqual(remote)
    expect(isTried(url("mysql://db?useSSL=true"))).toBe(false)
  })

  it("let the URL win over the other options, which fill its gaps", () => {
    const options = { host: "other", password: Redacted.make("secret"), poolConfig: { port: 3307, user: "other" } }
    expect(settings({ ...url("mysql://app@db/shop"), ...options }).connection).toMatchObject({
      host: "db",
      user: "app",
      password: "secret",
      port: 3307
    })
  })

  it("map mysql2's pool options, and prefer our own", () => {
    const poolConfig = { connectionLimit: 3, queueLimit: 4, idleTimeout: 5, connectTimeout: 6 }
    expect(settings({ poolConfig }).pool).toMatchObject({
      maxConnections: 3,
      maxWaiting: 4,
      idleTimeout: 5,
      connectTimeout: 6
    })
    expect(settings({ poolConfig, maxConnections: 7, connectionTTL: 8 }).pool).toMatchObject({
      maxConnections: 7,
      idleTimeout: 8
    })
    expect(settings({ poolConfig: { waitForConnections: false } }).pool.maxWaiting).toBe(0)
    expect(settings({ poolConfig: { queueLimit: 0 } }).pool.maxWaiting).toBeUndefined()
  })

  it.scoped("give the span attributes, from a URL too", () =>
    Effect.gen(function* () {
      const attributes = (options) => Effect.map(driverOf(options), (driver) => driver.attributes)
      const system = { "db.system.name": "mysql" }
      expect(yield* attributes(url("mysql://app:secret@[::1]:3307/shop"))).toEqual({
        ...system,
        "server.address": "::1",
        "server.port": 3307,
        "db.namespace": "shop"
      })
      expect(yield* attributes({})).toEqual({ ...system, "server.address": "localhost", "server.port": 3306 })
      expect(yield* attributes({ socketPath: "db.sock" })).toEqual({ ...system, "server.address": "db.sock" })
    })
  )
})
