import { FaultProxy, LocalServer } from "@effect-fanout/mysql/testing"
import { expect, it } from "@effect/vitest"
import { Effect, Fiber, Schema } from "effect"
import { eventually, flavor, queryAt } from "../support/index.js"
import { makeDatabase, startUntil } from "../support/shop.js"
import { commit, ledgerShop } from "./support.js"

const semiSync = {
  mysql: {
    args: ["--log-bin", "--plugin-load-add=semisync_source.so", "--rpl-semi-sync-source-timeout=600000"],
    enabled: "rpl_semi_sync_source_enabled"
  },
  mariadb: {
    args: ["--log-bin", "--rpl-semi-sync-master-timeout=600000", "--rpl-semi-sync-master-wait-point=AFTER_SYNC"],
    enabled: "rpl_semi_sync_master_enabled"
  }
}[flavor]

it.live("P13: a COMMIT that waits for a replica is not called a no, though a read finds no row", () =>
  Effect.gen(function* () {
    const on = yield* LocalServer.make({ args: semiSync.args })
    const { db, order, orders, proxy, site } = yield* ledgerShop({ on })
    const waitsForReplica = eventually(site.running, (threads) => threads.some(({ state }) => /semi-sync/.test(state)))
    const looksItUp = eventually(site.running, (threads) => threads.some(({ sql }) => /SHARE MODE/.test(sql)))
    yield* site.admin(`SET GLOBAL ${semiSync.enabled} = ON`)
    const work = yield* startUntil(db.transaction(order(1)), waitsForReplica)
    expect(yield* orders).toEqual([])
    // MariaDB ends the wait when the thread is killed, so the answer can come first.
    yield* Effect.zipRight(proxy.cut, Effect.raceFirst(looksItUp, Fiber.await(work)))
    yield* site.admin(`SET GLOBAL ${semiSync.enabled} = OFF`)
    yield* Fiber.join(work)
    expect(yield* orders).toEqual([1])
  }).pipe(Effect.scoped)
)

it.live("P13: in a group behind a balancer, any member gives a final answer, and a key is used once", () =>
  Effect.gen(function* () {
    const { members } = yield* LocalServer.group({ multiPrimary: true })
    const [first, ...others] = members
    yield* queryAt(first.rootUrl, "CREATE TABLE orders (id INT PRIMARY KEY)")
    const direct = yield* Effect.forEach(members, ({ url }) => makeDatabase({ url, ledger: true }))
    const everywhere = (sql, count) =>
      Effect.forEach(members, ({ rootUrl }) => eventually(queryAt(rootUrl, sql), (rows) => rows.length === count))
    yield* direct[0]!.transaction(Effect.void)
    yield* everywhere("SELECT * FROM fanout_ledger", 1)

    const balancer = yield* FaultProxy.make(first.url, ...others.map(({ url }) => url))
    const db = yield* makeDatabase({ url: balancer.url, ledger: true, cancel: false, cleanupBudget: "100 millis" })
    const order = (id) => db.transaction(db`INSERT INTO orders VALUES (${id})`)
    yield* balancer.holdReply(commit)
    const kept = yield* startUntil(order(1), everywhere("SELECT * FROM orders", 1))
    yield* Effect.zipRight(balancer.cut, Fiber.join(kept))
    const held = yield* balancer.hold(commit)
    const lost = yield* startUntil(Effect.flip(order(2)), held.reached)
    yield* balancer.cut
    expect(yield* Fiber.join(lost)).toMatchObject({ _tag: "SqlError", retryable: true })

    const once = (member, id) =>
      member
        .once("key", Effect.as(member`INSERT INTO orders VALUES (${id})`, id), { result: Schema.Number })
        .pipe(Effect.retry({ while: (error: { retryable?: boolean }) => error.retryable === true }))
    const results = yield* Effect.forEach(direct, (member, index) => once(member, 10 + index), { concurrency: 3 })
    expect(new Set(results).size).toBe(1)
    yield* everywhere("SELECT * FROM orders", 2)
  }).pipe(Effect.scoped)
)
