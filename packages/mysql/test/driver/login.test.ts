// Credentials from an Effect, the clear-text rule, and TLS modes as other clients spell them.
import { describe, expect, it } from "@effect/vitest"
import { Cause, Effect, Either, Fiber, Redacted, TestClock } from "effect"
import { once } from "node:events"
import { writeFileSync } from "node:fs"
import { createConnection, createServer } from "node:net"
import { inspect } from "node:util"
import { Deadline } from "@effect-fanout/core"
import { makeSettings } from "../../src/internal/config/settings.js"
import { LocalServer } from "../../src/testing/index.js"
import { host, listenAnywhere } from "../../src/testing/internal/port.js"
import { packet } from "../hosts/standIn.js"
import { cancelsOneByOne, open } from "../hosts/support.js"
import { admin, eventually, flavor, freshDatabase, server, type Untyped } from "../support/index.js"
import { makeDatabase, startUntil } from "../support/shop.js"

const withUrl = (url, change) => Redacted.make(Object.assign(new URL(Redacted.value(url)), change).href)

const printed = (error) =>
  [JSON.stringify(error), inspect(error, { depth: 20 }), Cause.pretty(Cause.fail(error))].join("\n")

describe("credentials", () => {
  it.scopedLive("are fetched for each login, a kill connection's too, so a rotated password works", () =>
    Effect.gen(function* () {
      const site = yield* freshDatabase
      const secret = { password: site.password, fetched: 0 }
      const credentials = Effect.sync(() => (secret.fetched++, { password: Redacted.make(secret.password) }))
      const url = withUrl(site.url, { password: "stale" })
      const { db } = yield* open(url, { credentials, socketPath: server.socketPath, maxConnections: 1 })
      yield* db.ready
      expect(secret.fetched).toBe(2)

      yield* admin(`ALTER USER ${site.name} IDENTIFIED BY ?`, [(secret.password = "rotated")])
      for (const { id } of yield* site.connections) yield* admin("KILL ?", [id])
      yield* eventually(db.stats, ({ open }) => open === 0)
      yield* cancelsOneByOne(db, 1, (sql) => admin(`${sql} AND user = ?`, [site.name]))
    })
  )

  it.scopedLive("can name another user, while the connections of the one before can still be cancelled", () =>
    Effect.gen(function* () {
      const users = yield* Effect.all([freshDatabase, freshDatabase])
      let current = users[0]
      const credentials = Effect.sync(() => ({ username: current.name, password: Redacted.make(current.password) }))
      const { db, warnings } = yield* open(withUrl(current.url, { pathname: "" }), { credentials, maxConnections: 2 })
      yield* db.ready
      current = users[1]
      yield* cancelsOneByOne(db, 2, (sql) => admin(`${sql} AND user IN (?)`, [users.map(({ name }) => name)]))
      expect(yield* Effect.forEach(users, ({ connections }) => Effect.map(connections, (all) => all.length))).toEqual([
        2, 2
      ])
      expect(warnings).toEqual([])
    })
  )

  it.scopedLive.each([
    ["fails", Effect.fail(new Error("token hunter2 has expired")), "CREDENTIALS_FAILED", true],
    ["dies", Effect.die("hunter2"), "CREDENTIALS_FAILED", true],
    ["gives a plain string", Effect.succeed({ password: "hunter2" }), "CREDENTIALS_INVALID", false]
  ] as const)("whose provider %s give a typed error without the secret", ([, credentials, code, retryable]) =>
    Effect.gen(function* () {
      const { db, warnings } = yield* open((yield* freshDatabase).url, { credentials })
      const error = yield* Effect.flip(db.query(db`SELECT 1`))
      expect(error).toMatchObject({ reason: "connectionFailed", retryable, message: expect.stringContaining(code) })
      expect(printed(error) + warnings.join()).not.toContain("hunter2")
      if (retryable) expect(String(Redacted.value((error.cause as Untyped).providerError))).toContain("hunter2")
    })
  )

  it.scoped("whose provider hangs end at the deadline, or before connectTimeout with the cause", () =>
    Effect.gen(function* () {
      let asked = 0
      const credentials = Effect.suspend(() => (asked++, Effect.never))
      const db = yield* makeDatabase({ url: (yield* freshDatabase).url, credentials, connectTimeout: "2 seconds" })
      const hurried = yield* Effect.fork(Effect.flip(Deadline.within(db`SELECT 1`, "300 millis")))
      const patient = yield* startUntil(
        Effect.flip(db.query(db`SELECT 1`)),
        eventually(db.stats, ({ waiting }) => waiting === 2 && asked > 0)
      )
      yield* TestClock.adjust("300 millis")
      expect(yield* Fiber.join(hurried)).toMatchObject({ _tag: "DeadlineExceeded" })
      yield* TestClock.adjust("1700 millis")
      expect((yield* Fiber.join(patient)).message).toContain("CREDENTIALS_TIMEOUT")
    })
  )
})

describe.each(["in its greeting", "after it"])("a server that asks for the password in clear text %s", (when) => {
  const credentials = Effect.succeed({ password: Redacted.make("hunter2") })
  const plugin = "mysql_clear_password"

  /** It refuses every login, and keeps all that it was sent. */
  const asking = Effect.gen(function* () {
    const heard = { text: "" }
    const greeting = packet(
      0,
      "\n8.4.0\0\x01\0\0\0" + "12345678\0",
      Buffer.of(0x01, 0x82, 45, 2, 0, 0x08, 0, 21, ...Array(10).fill(0)),
      `123456789012\0${when === "after it" ? "mysql_native_password" : plugin}\0`
    )
    const serve = (socket) => {
      socket.on("error", () => {}).write(greeting)
      socket.on("data", (chunk) => {
        heard.text += chunk
        if (chunk[3] === 1) socket.write(packet(2, Buffer.of(0xfe), `${plugin}\0`))
        else socket.end(packet(4, Buffer.of(0xff, 0x15, 0x04), "#28000Access denied"))
      })
    }
    const [tcp, unix] = [createServer(serve), createServer(serve)]
    yield* Effect.addFinalizer(() => Effect.sync(() => [tcp.close(), unix.close()]))
    const socketPath = `${server.socketPath}.clear`
    yield* Effect.promise(() => once(unix.listen(socketPath), "listening"))
    return { heard, socketPath, url: Redacted.make(`mysql://app@${host}:${yield* listenAnywhere(tcp)}/app`) }
  })

  it.scopedLive("gets it over a Unix socket", () =>
    Effect.gen(function* () {
      const { heard, socketPath, url } = yield* asking
      const { db } = yield* open(url, { credentials, socketPath })
      expect(yield* Effect.flip(db.ready)).toMatchObject({ reason: "accessDenied" })
      expect(heard.text).toContain("hunter2")
    })
  )

  it.scopedLive.each(["", "ssl-mode=PREFERRED"])("does not get it over plain TCP (%s)", (search) =>
    Effect.gen(function* () {
      const { heard, url } = yield* asking
      const { db } = yield* open(withUrl(url, { search }), { credentials })
      expect(yield* Effect.flip(db.ready)).toMatchObject({
        retryable: false,
        message: expect.stringContaining("needs credentials with ssl or socketPath")
      })
      expect(heard.text).not.toContain("hunter2")
    })
  )
})

it("clear text is allowed with TLS, and cannot be forced without", () => {
  const credentials = Effect.succeed({ password: Redacted.make("hunter2") })
  const outcome = (options) =>
    Either.match(makeSettings(options), {
      onLeft: ({ message }) => message,
      onRight: ({ connection }) => [connection.enableCleartextPlugin]
    })
  const poolConfig = { enableCleartextPlugin: true }
  expect(outcome({ credentials, ssl: true })).toEqual([true])
  expect(outcome({ credentials, poolConfig })).toContain("only with ssl or socketPath")
  expect(outcome({ poolConfig, host: "db.test" })).toContain("only with ssl or socketPath")
  expect(outcome({ poolConfig: { authPlugins: { mysql_clear_password() {} } }, host: "db.test" })).toContain(
    "only with ssl"
  )
  expect(outcome({ poolConfig, host: "db.test", ssl: true })).toEqual([true])
  expect(outcome({ poolConfig, host: "127.0.0.1" })).toEqual([true])
  expect(outcome({ credentials, host: "db.test" })).toEqual([false])
})

describe("TLS", () => {
  /** A host name that is not this machine's, with sockets that still go to our own server. */
  const elsewhere = (url, port, onSocket = () => {}) =>
    [
      withUrl(url, { hostname: "db.test" }),
      { poolConfig: { stream: () => (onSocket(), createConnection(port, host)) } }
    ] as const

  const outcome = (url, search, options = {}) =>
    Effect.gen(function* () {
      const db = yield* makeDatabase({ url: withUrl(url, { search }), ...options })
      return yield* Effect.match(db.query(db`SHOW SESSION STATUS LIKE 'Ssl_version'`), {
        onSuccess: ([{ Value }]) => (Value === "" ? "plain" : "encrypted"),
        onFailure: ({ message, retryable }) =>
          retryable ? message : /self.signed|not in the cert's list|NO_SSL_SUPPORT/.exec(message)?.[0].replace("-", " ")
      })
    }).pipe(Effect.scoped)

  it.scopedLive("has the usual meaning in each mode, and a certificate that is refused is not retryable", () =>
    Effect.gen(function* () {
      const { ca, port, socketPath, url } = yield* LocalServer.make({ flavor, tls: true })
      const trusted = { ssl: { ca } }
      // The certificate is not for this address. The socket still goes to our own server.
      const misnamed = [withUrl(url, { hostname: "127.0.0.2" }), () => createConnection(port, host)] as const
      const cases = [
        ["ssl-mode=DISABLED", "plain", "contradicts", "contradicts"],
        ["", "plain", "encrypted", "not in the cert's list"],
        ["ssl-mode=PREFERRED", "encrypted", "encrypted", "not in the cert's list"],
        ["ssl-mode=REQUIRED", "encrypted", "encrypted", "not in the cert's list"],
        ["sslMode=required", "encrypted", "encrypted", "not in the cert's list"],
        ["sslaccept=accept_invalid_certs", "encrypted", "encrypted", "not in the cert's list"],
        ["tls=true", "self signed", "encrypted", "not in the cert's list"],
        ["ssl-mode=VERIFY_CA", "self signed", "encrypted", "encrypted"],
        ["ssl-mode=VERIFY_IDENTITY", "self signed", "encrypted", "not in the cert's list"],
        ["sslaccept=strict", "self signed", "encrypted", "not in the cert's list"]
      ]
      for (const [search, ...expected] of cases) {
        const attempts = [
          outcome(url, search),
          outcome(url, search, trusted),
          outcome(misnamed[0], search, { ...trusted, poolConfig: { stream: misnamed[1] } })
        ].map(Effect.catchAll(({ message }) => Effect.succeed(/contradicts/.exec(message)?.[0])))
        expect(yield* Effect.all(attempts), search).toEqual(expected)
      }

      const file = `${socketPath}.pem`
      writeFileSync(file, ca)
      expect(yield* outcome(url, `ssl-mode=VERIFY_IDENTITY&ssl-ca=${file}`)).toBe("encrypted")
      expect(yield* outcome(url, `sslcert=${file}`)).toBe("encrypted")

      const [remote, viaLoopback] = elsewhere(url, port)
      expect(yield* outcome(remote, "", viaLoopback)).toBe("encrypted")
      expect(yield* outcome(remote, "", { ...viaLoopback, ssl: false })).toBe("plain")
      expect(yield* outcome(remote, "useSSL=false", viaLoopback)).toBe("plain")
      expect(yield* outcome(remote, "ssl-mode=VERIFY_CA", { ...viaLoopback, ...trusted })).toBe("encrypted")
      expect(yield* outcome(remote, "", { ...viaLoopback, ssl: { ca, verifyIdentity: false } })).toBe("encrypted")
      const db = yield* makeDatabase({ url: withUrl(remote, { search: `ssl-ca=${file}` }), ...viaLoopback })
      expect((yield* Effect.flip(db.ready)).message).toMatch(/db\.test.*altnames.*ssl-mode=VERIFY_CA/)
    })
  )

  it.scopedLive("is left out by default where the server does not offer it, with no second connection", () =>
    Effect.gen(function* () {
      let sockets = 0
      const [url, options] = elsewhere((yield* freshDatabase).url, server.port, () => void sockets++)
      expect(yield* outcome(url, "", { ...options, cancel: false })).toBe("plain")
      expect(sockets).toBe(1)
    })
  )

  it.scopedLive("falls back to plain text only if it is PREFERRED", () =>
    Effect.gen(function* () {
      const { url } = yield* freshDatabase
      expect(yield* outcome(url, "ssl-mode=PREFERRED")).toBe("plain")
      for (const search of ["ssl-mode=REQUIRED", "ssl-mode=VERIFY_CA", "sslaccept=strict"]) {
        expect(yield* outcome(url, search)).toBe("NO_SSL_SUPPORT")
      }
    })
  )
})
