// Group Replication on MySQL, and Galera on MariaDB.
import { Database, Deadline } from "@effect-fanout/core"
import { Mysql, MysqlReplicas } from "@effect-fanout/mysql"
import { FaultProxy, LocalServer } from "@effect-fanout/mysql/testing"
import * as Reactivity from "@effect/experimental/Reactivity"
import { expect, it, layer } from "@effect/vitest"
import { Context, Duration, Effect, Fiber, Layer } from "effect"
import { clusterOn, prepare, root } from "./support/cluster.js"
import { connect, eventually, flavor } from "./support/index.js"

const Members = Context.GenericTag<LocalServer.Group["members"]>("Members")
const start = Effect.flatMap(LocalServer.group(), ({ members }) => Effect.as(prepare(members), members))
const services = Layer.merge(Layer.scoped(Members, start), Reactivity.layer)
const sessionVariables = { sql_select_limit: 1, sql_mode: "ANSI" }
const other = flavor === "mysql" ? "replica" : "writable"

layer(services, { excludeTestServices: true, timeout: "3 minutes" })("in a group of three", (it) => {
  it.scoped("reads each of its own writes, and other rows from the other members", () =>
    Effect.gen(function* () {
      const { becomes, find, findOwn, insert } = yield* clusterOn(yield* Members, { sessionVariables })
      yield* becomes(`primary,${other},${other}`)
      const reads = yield* Effect.replicateEffect(Effect.flatMap(insert, findOwn), 60, { concurrency: 3 })
      expect(reads.filter(({ found }) => !found)).toEqual([])
      expect((yield* find(0)).on).not.toBe("a")
    })
  )

  it.scoped("reads another process's write on the member that is its own primary", () =>
    Effect.gen(function* () {
      const [a, b, c] = yield* Members
      const [one, two] = [yield* clusterOn([a, b, c]), yield* clusterOn([b, c, a], { catchUp: "30 seconds" })]
      yield* Effect.all([one.insert, two.insert])
      for (let round = 0; round < 30; round++) {
        const id = yield* one.insert
        expect((yield* two.find(id, yield* one.cluster.position)).found).toBe(true)
      }
    })
  )

  it.scoped("measures no lag on a healthy read-only member", () =>
    Effect.gen(function* () {
      const [a, b] = yield* Members
      const db = yield* Mysql.make({ url: b.url, sessionVariables })
      if (flavor === "mysql") {
        expect((yield* Effect.flip(MysqlReplicas.lag(db))).message).toContain("GRANT SELECT ON performance_schema")
        yield* root(a, "GRANT SELECT ON performance_schema.* TO app")
      } else {
        yield* Effect.acquireRelease(root(b, "SET GLOBAL read_only = 1"), () =>
          Effect.orDie(root(b, "SET GLOBAL read_only = 0"))
        )
      }
      yield* eventually(MysqlReplicas.lag(db), Duration.isZero)
      const { find } = yield* clusterOn([a, b], { maxLag: "30 seconds" })
      yield* eventually(find(0), ({ on }) => on === "b")
    })
  )

  it.scoped("sees the lag of a member that applies nothing", () =>
    Effect.gen(function* () {
      const [a, , c] = yield* Members
      const db = yield* Mysql.make({ url: c.rootUrl })
      const { insert } = yield* clusterOn([a])
      const holder = yield* connect(c.rootUrl)
      yield* Effect.all([holder.query("FLUSH TABLES WITH READ LOCK"), insert])
      const lag = yield* eventually(MysqlReplicas.lag(db), (lag) => Duration.toMillis(lag) > 300)
      expect(Duration.isFinite(lag)).toBe(flavor === "mysql")
      yield* holder.query("UNLOCK TABLES")
      yield* eventually(MysqlReplicas.lag(db), Duration.isZero)
    })
  )

  if (flavor === "mariadb") {
    it.scoped("moves its writes off a member that rejects queries", () =>
      Effect.gen(function* () {
        const [a, b, c] = yield* Members
        const { findOwn, insert, roles } = yield* clusterOn([a, b, c])
        const admin = yield* connect(a.rootUrl)
        const reader = yield* clusterOn([a, b, c])
        const earlier = yield* reader.insert
        yield* Effect.acquireRelease(
          Effect.zipRight(insert, admin.query("SET GLOBAL wsrep_reject_queries = ALL")),
          () => Effect.orDie(admin.query("SET GLOBAL wsrep_reject_queries = NONE"))
        )
        const both = Effect.all([reader.findOwn(earlier), Effect.flatMap(insert, findOwn)], { concurrency: 2 })
        for (const read of yield* both) expect(read).toEqual({ found: true, on: "b" })
        expect(yield* roles).toBe("unreachable,primary,writable")
        yield* (yield* clusterOn([a, b, c])).insert
      })
    )
  }

  if (flavor === "mysql") {
    it.scoped("goes on writing when a primary that was paused and replaced wakes up", () =>
      Effect.gen(function* () {
        const [a, b, c] = yield* Members
        const { becomes, insert, roles } = yield* clusterOn([a, b, c])
        yield* Effect.all([
          insert,
          a.pause,
          eventually(roles, (seen) => /^unreachable,.*primary/.test(seen)),
          insert,
          a.resume
        ])
        const seen = new Set<string>()
        const step = Effect.tap(Effect.zipRight(insert, roles), (now) => seen.add(now))
        yield* eventually(step, (now) => now.startsWith("replica"))
        expect([...seen].filter((now) => !/,.*primary/.test(now))).toEqual([])
        yield* Effect.all([a.start, root(a, "SELECT group_replication_set_as_primary(@@server_uuid)")])
        yield* becomes("primary,replica,replica")
      })
    )
  }

  it.scoped("settles a COMMIT on the member that takes over from a dead primary", () =>
    Effect.gen(function* () {
      const [a, b, c] = yield* Members
      const proxy = yield* FaultProxy.make(a.url)
      const { findOwn, insert, primary, roles } = yield* clusterOn([proxy, b, c], { ledger: true })
      yield* eventually(roles, (seen) => seen.startsWith("primary"))
      yield* primary.transaction(insert)
      const trap = yield* proxy.holdReply("COMMIT")
      const fiber = yield* Effect.fork(Deadline.within(primary.transaction(insert), "1 minute"))
      yield* Effect.zipRight(trap.reached, proxy.silence)
      yield* a.kill
      expect((yield* findOwn(yield* Fiber.join(fiber))).found).toBe(true)
      const next = Effect.retry(primary.transaction(insert), { while: Database.isRetryable, times: 5 })
      expect((yield* Effect.flatMap(next, findOwn)).found).toBe(true)
      expect(yield* roles).toMatch(/^unreachable,.*primary/)
    })
  )
})

// Every Galera cluster is multi-primary, so on MariaDB the tests above cover this.
if (flavor === "mysql") {
  it.scopedLive("writes to one member of a multi-primary group, and reads those writes from the others", () =>
    Effect.gen(function* () {
      const { members } = yield* LocalServer.group({ multiPrimary: true })
      yield* prepare(members)
      const { becomes, findOwn, insert, primary } = yield* clusterOn(members, { catchUp: "30 seconds" })
      yield* becomes("primary,writable,writable")
      const before = yield* Effect.replicateEffect(Effect.flatMap(insert, findOwn), 20)
      // The member that takes over cannot apply the last write, so a read of it must wait.
      const holder = yield* connect(members[1].rootUrl)
      yield* holder.query("LOCK TABLES items READ")
      const last = yield* insert
      yield* Effect.zipRight(root(members[0], "SET GLOBAL read_only = 1"), becomes("replica,primary,writable"))
      const read = yield* Effect.fork(primary`SELECT id FROM items WHERE id = ${last}`)
      const waits = "SELECT 1 FROM information_schema.processlist WHERE info LIKE 'ROLLBACK%'"
      yield* eventually(root(members[1], waits), (rows) => rows.length > 0)
      yield* holder.query("UNLOCK TABLES")
      expect(yield* Fiber.join(read)).toEqual([{ id: last }])
      yield* root(members[0], "STOP GROUP_REPLICATION")
      // The member that has left never catches up, so the wait for it must be short.
      const later = yield* clusterOn(members)
      const after = yield* Effect.replicateEffect(Effect.flatMap(later.insert, later.findOwn), 10)
      expect([...before, ...after].filter(({ found, on }) => !found || on === "a")).toEqual([])
    })
  )
}
