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
