// P4 with default options, on stand-ins for the hosts that cannot run here.
import { describe, expect, it } from "@effect/vitest"
import { Effect, Fiber } from "effect"
import { linkTo } from "../driver/support.js"
import { admin, eventually, freshDatabase } from "../support/index.js"
import { type Behaviour, standIn } from "./standIn.js"
import { cancelsOneByOne, open } from "./support.js"

const severalStatements = /;\s*\S/
const killByExpression = /^KILL (?!(QUERY|CONNECTION) \d+\s*(\/\*.*\*\/)?(;|$))/

const hosts: Record<string, Behaviour & { readonly mode: string }> = {
  "Percona XtraDB Cluster": { mode: "kill", refuses: [[/GET_LOCK|RELEASE_LOCK/, 1105]] },
  TiDB: {
    mode: "kill",
    version: "8.0.11-TiDB-v8.5.0",
    refuses: [
      [/UUID_SHORT/, 1305],
      [killByExpression, 1064]
    ]
  },
  "RDS Proxy": { mode: "lock", shares: true },
  ProxySQL: { mode: "lock", shares: true, refuses: [[/^SET.*;|;\s*SET/, 9006]] },
  "MySQL Router with sharing": { mode: "lock", shares: true, refuses: [[severalStatements, 4501]] },
  MaxScale: { mode: "none", shares: true, refuses: [[killByExpression, 1064]] },
  Vitess: {
    mode: "none",
    version: "8.0.30-Vitess",
    shares: true,
    refuses: [
      [/^KILL/, 1235],
      [/,.*GET_LOCK|GET_LOCK.*\).*,/, 1235]
    ]
  },
  Hyperdrive: {
    mode: "none",
    shares: true,
    refusesPrepare: 1047,
    refuses: [
      [severalStatements, 1235],
      [/^(KILL|USE)|GET_LOCK/, 1235]
    ]
  },
  "a host that tells nothing of itself": { mode: "none", refuses: [[/@@(?!SESSION|character_set)|^SHOW/, 1227]] }
}

const behind = (behaviour: Behaviour, options = {}) =>
  Effect.gen(function* () {
    const site = yield* freshDatabase
    yield* site.admin("CREATE TABLE t (id INT PRIMARY KEY)")
    const host = yield* standIn(site.url, behaviour)
    const own = (sql) => admin(`${sql} AND user = ?`, [site.name])
    return { site, host, own, ...(yield* open(host.url, options)) }
  })

describe.each(Object.entries(hosts))("%s", (_, { mode, ...behaviour }) => {
  it.scopedLive(`works, and says that its mode is "${mode}"`, () =>
    Effect.gen(function* () {
      const { db, site, warnings } = yield* behind(behaviour)
      const insert = (id) => db.write(db`INSERT INTO t VALUES (${id})`)
      yield* Effect.forEach([1, 2, 3], insert, { concurrency: 3 })
      yield* db.transaction(insert(4))
      expect(yield* Effect.flip(db.transaction(Effect.all([insert(5), insert(1)])))).toMatchObject({ errno: 1062 })
      yield* Effect.scoped(db.session)
      expect(yield* db`SELECT id FROM t WHERE id > ${2}`).toEqual([{ id: 3 }, { id: 4 }])
      expect(yield* site.admin("SELECT * FROM t")).toHaveLength(4)
      expect(yield* db.cancelMode).toBe(mode)
      expect(warnings).toEqual(mode === "none" ? [expect.stringContaining("cannot be cancelled")] : [])
    })
  )

  if (mode === "none") {
    it.scopedLive("lets an abandoned statement finish, and keeps its connection", () =>
      Effect.gen(function* () {
        const { db, host, site } = yield* behind(behaviour)
        const { release } = yield* site.lockTable("t")
        const reader = yield* Effect.fork(db`SELECT * FROM t`.unprepared)
        yield* eventually(site.running, (found) => found.some(({ sql }) => sql === "SELECT * FROM t"))
        host.statements.length = 0
        yield* Fiber.interrupt(reader)
        yield* release
        yield* eventually(db.stats, ({ idle }) => idle === 1)
        expect(host.statements).toEqual([])
      })
    )

    it.scopedLive("is refused with cancel: true, and gets no warning with cancel: false", () =>
      Effect.gen(function* () {
        const strict = yield* behind(behaviour, { cancel: true })
        expect(yield* Effect.flip(strict.db.ready)).toMatchObject({
          reason: "connectionFailed",
          retryable: false,
          message: expect.stringContaining("cancel is true, but")
        })
        const { db, warnings } = yield* open(strict.host.url, { cancel: false })
        expect([yield* db.cancelMode, warnings]).toEqual(["none", []])
      })
    )
  } else {
    it.scopedLive("stops each abandoned statement, and no other", () =>
      Effect.gen(function* () {
        const { db, host, own, warnings } = yield* behind(behaviour, { maxConnections: 4, cancel: true })
        yield* Effect.scoped(Effect.replicateEffect(db.reserve, 4))
        yield* eventually(db.stats, ({ idle }) => idle === 4)
        if (behaviour.shares) yield* host.shuffle
        yield* cancelsOneByOne(db, 4, own)
        expect(host.statements.some((sql) => sql.includes("GET_LOCK"))).toBe(mode === "lock")
        expect(warnings).toEqual([])
      })
    )
  }
})

describe("behind a proxy that shares connections", () => {
  it.scopedLive("the lock is taken again after RELEASE_ALL_LOCKS", () =>
    Effect.gen(function* () {
      const { db, own } = yield* behind({ shares: true }, { maxConnections: 1 })
      yield* db`SELECT RELEASE_ALL_LOCKS()`
      yield* cancelsOneByOne(db, 1, own)
    })
  )

  it.scopedLive("a running thread that has dropped its lock unseen is refused, and a gone one is absent", () =>
    Effect.gen(function* () {
      const { host, site } = yield* behind({ shares: true })
      yield* site.admin("CREATE PROCEDURE unlock_all() DO RELEASE_ALL_LOCKS()")
      const { release } = yield* site.lockTable("t")
      const { link, start, text } = yield* linkTo({ url: host.url })
      yield* text("CALL unlock_all()")
      start("SELECT * FROM t", [], { prepared: false })
      yield* eventually(site.running, (found) => found.length === 1)
      expect(yield* link.kill("query")).toBe("refused")
      yield* release
      link.close()
      yield* eventually(site.connections, (found) => found.length === 1)
      expect(yield* link.kill("connection")).toBe("absent")
    })
  )

  it.scopedLive("P10: no column is named after a lock, since mysql2 keeps a parser for each name", () =>
    Effect.gen(function* () {
      const { db, host } = yield* behind({ shares: true })
      yield* db.ready
      const withLock = host.statements.filter((sql) => /^SELECT.*fanout:/.test(sql))
      expect(withLock).toEqual([expect.stringMatching(/\) AS locked$/)])
    })
  )
})

it.scopedLive("a host that looks plain and refuses KILL is found out at the first cancel, with one warning", () =>
  Effect.gen(function* () {
    const { db, site, warnings } = yield* behind({ refuses: [[/^KILL/, 1235]] })
    const { release } = yield* site.lockTable("t")
    const readers = yield* Effect.forkAll(Array(2).fill(db`SELECT * FROM t`.unprepared))
    yield* eventually(site.running, (found) => found.filter(({ sql }) => sql === "SELECT * FROM t").length === 2)
    yield* Fiber.interrupt(readers)
    yield* eventually(db.cancelMode, (mode) => mode === "none")
    yield* release
    yield* eventually(db.stats, ({ inUse }) => inUse === 0)
    expect(warnings).toEqual([expect.stringContaining("the host refuses KILL")])
  })
)

describe("an account that may have one connection", () => {
  const limited = (options) =>
    Effect.gen(function* () {
      const { name, url } = yield* freshDatabase
      yield* admin(`ALTER USER ${name} WITH MAX_USER_CONNECTIONS 1`)
      return yield* open(url, options)
    })

  it.scopedLive("works without cancelling", () =>
    Effect.gen(function* () {
      const { db, warnings } = yield* limited({})
      const answers = yield* Effect.forEach([1, 2, 3, 4, 5], (n) => db`SELECT ${n} AS n`, { concurrency: 5 })
      expect(answers.flat()).toEqual([1, 2, 3, 4, 5].map((n) => ({ n })))
      expect(yield* db.cancelMode).toBe("none")
      expect(warnings).toEqual([expect.stringContaining("no connection to spare for KILL")])
    })
  )

  it.scopedLive("is refused with cancel: true", () =>
    Effect.gen(function* () {
      const { db } = yield* limited({ cancel: true })
      expect(yield* Effect.flip(db.ready)).toMatchObject({ reason: "tooManyConnections" })
    })
  )
})
