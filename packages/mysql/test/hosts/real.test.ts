// P4 with default options, on real HAProxy, Group Replication and Galera.
import { expect, it } from "@effect/vitest"
import { Effect } from "effect"
import { LocalServer } from "../../src/testing/index.js"
import { flavor, queryAt } from "../support/index.js"
import { haproxy } from "./haproxy.js"
import { cancelsOneByOne, open } from "./support.js"

const onAll = (servers: ReadonlyArray<LocalServer.LocalServer>) => (sql: string) =>
  Effect.map(
    Effect.forEach(servers, ({ rootUrl }) => queryAt(rootUrl, sql)),
    (rows) => rows.flat()
  )

/** The others may still apply a write that the member gave up on, once they come back. */
const loseMajority = ([first, ...others]: LocalServer.Group["members"]) =>
  Effect.gen(function* () {
    const { db } = yield* open(first.url)
    yield* db`CREATE TABLE t (id INT PRIMARY KEY)`
    yield* queryAt(first.rootUrl, "SET GLOBAL group_replication_unreachable_majority_timeout = 1")
    yield* Effect.forEach(others, ({ pause }) => pause)
    const writes = [
      db.write(db`INSERT INTO t VALUES (1)`, { atomic: true }),
      db.transaction(db`INSERT INTO t VALUES (2)`)
    ]
    expect(
      yield* Effect.forEach(writes, (write) => Effect.flip<unknown, unknown, never>(write), { concurrency: 2 })
    ).toMatchObject(Array(2).fill({ _tag: "OutcomeUnknown", cause: { errno: 3100 } }))
  })

const refuseQueries = ([first]: LocalServer.Group["members"]) =>
  Effect.gen(function* () {
    const { db } = yield* open(first.url)
    yield* db`CREATE TABLE t (id INT PRIMARY KEY)`
    yield* queryAt(first.rootUrl, "SET GLOBAL wsrep_reject_queries = ALL")
    expect(yield* Effect.flip(db.write(db`INSERT INTO t VALUES (1)`))).toMatchObject({ errno: 1047, retryable: true })
  })

const [group, fault] = flavor === "mysql" ? ["Group Replication", loseMajority] : ["Galera", refuseQueries]

it.scopedLive(`${group} cancels on each member and through HAProxy, and its errors are read rightly`, () =>
  Effect.gen(function* () {
    const { members } = yield* LocalServer.group({ flavor })
    const balancer = yield* haproxy(members.map(({ url }) => url))
    for (const { url } of [...members, balancer]) {
      const { db, warnings } = yield* open(url)
      yield* cancelsOneByOne(db, url === balancer.url ? 6 : 2, onAll(members))
      expect([yield* db.cancelMode, warnings]).toEqual(["kill", []])
      expect(yield* db`SELECT RELEASE_ALL_LOCKS() AS held`).toEqual([{ held: 0 }])
    }
    yield* fault(members)
  })
)

it.scopedLive("a cancel reaches a server that HAProxy has drained, after longer than its limit on idle links", () =>
  Effect.gen(function* () {
    const { primary, replicas } = yield* LocalServer.replicated({ flavor, replicas: 1 })
    const servers = [primary, ...replicas]
    const balancer = yield* haproxy(
      servers.map(({ url }) => url),
      3000
    )
    const { db, warnings } = yield* open(balancer.url, { maxConnections: 4 })
    const ports = Effect.replicateEffect(db`SELECT @@port AS port, SLEEP(0.1)`, 4, { concurrency: 4 })
    const reached = Effect.map(ports, (rows) => new Set(rows.flat().map(({ port }) => port)).size)
    yield* Effect.repeat(reached, { until: (count) => count === 2 })
    yield* cancelsOneByOne(db, 4, onAll(servers))

    yield* balancer.drain(0)
    const before = yield* balancer.accepted
    const until = performance.now() + 4000
    yield* Effect.repeat(ports, { until: () => performance.now() > until })
    expect(yield* reached).toBe(2)
    yield* cancelsOneByOne(db, 4, onAll(servers))
    expect([yield* balancer.accepted, warnings]).toEqual([before, []])
  })
)
