// A fence proves something only where the COMMIT would meet it. These servers have a copy of the ledger, and look alike.
import { FaultProxy, LocalServer } from "@effect-fanout/mysql/testing"
import { expect, it } from "@effect/vitest"
import { Effect, Redacted } from "effect"
import { randomUUID } from "node:crypto"
import { formatId, parseId } from "../../../core/src/internal/ledger/transactionId.js"
import { checksum } from "../../../core/src/internal/runtime/checksum.js"
import { rewriting } from "../driver/support.js"
import { eventually, flavor, freshDatabase, queryAt, type Untyped } from "../support/index.js"
import { expire, makeDatabase } from "../support/shop.js"
import { onLiveClock } from "../../src/testing/internal/liveClock.js"
import { commit } from "./support.js"

/** A database whose statements are changed on their way, so that its server seems to give other answers. */
const disguised = (url: Redacted.Redacted, change = (sql: string) => sql) => {
  const { hostname, port } = new URL(Redacted.value(url))
  const poolConfig = rewriting(change, { host: hostname, port: Number(port) })
  return onLiveClock(makeDatabase({ url, ledger: true, poolConfig }))
}

/** Copies the ledger from one server to the other, and then commits a transaction on the first. Gives its id. */
const commitAfterCopy = (first: Untyped, second: Untyped, change?: (sql: string) => string) =>
  Effect.gen(function* () {
    const proxy = yield* FaultProxy.make(first.url)
    const [db, copy] = [yield* disguised(proxy.url, change), yield* disguised(second.url, change)]
    yield* db`CREATE TABLE orders (id INT PRIMARY KEY)`
    yield* Effect.all([db.transaction(db`INSERT INTO orders VALUES (0)`), copy.transaction(copy`DO 0`)])
    const [{ result }] = yield* queryAt(first.rootUrl, "SELECT result FROM fanout_ledger WHERE id = 'm'")
    yield* queryAt(second.rootUrl, "UPDATE fanout_ledger SET result = ? WHERE id = 'm'", [result])
    yield* proxy.holdReply(commit)
    const committed = eventually(queryAt(first.rootUrl, "SELECT * FROM orders"), (rows) => rows.length === 2)
    const { transactionId = "" } = yield* expire(db.transaction(db`INSERT INTO orders VALUES (1)`), committed)
    const ask = (one: typeof db, id = transactionId) => onLiveClock(Effect.map(one.resolve(id), ({ _tag }) => _tag))
    return { ask, copy, db, id: parseId(transactionId)! }
  })

const lost = { random: "0".repeat(32) }

if (flavor === "mariadb")
  it.scoped("a second Galera cluster of the same name does not say no", () =>
    Effect.gen(function* () {
      const [first, second] = yield* Effect.all([LocalServer.group(), LocalServer.group()], { concurrency: 2 })
      const { ask, copy, db, id } = yield* commitAfterCopy(first.members[0], second.members[0])
      expect([yield* ask(db), yield* ask(copy)]).toEqual(["Completed", "Unknown"])
      const member = yield* disguised(first.members[1].url)
      expect(yield* ask(member, formatId({ ...id, ...lost }))).toBe("NotApplied")

      // Ids once held a hash of the cluster's name.
      const byName = { ...id, home: checksum("my_wsrep_cluster") }
      expect([yield* ask(db, formatId(byName)), yield* ask(copy, formatId(byName))]).toEqual(["Completed", "Unknown"])
    })
  )

it.scoped("a copy of the machine that ran at the same time does not say no", () =>
  Effect.gen(function* () {
    // A copied server of a group also has the group's name, without being a member.
    const args =
      flavor === "mysql"
        ? [
            "--plugin-load-add=group_replication.so",
            `--loose-group-replication-group-name=${randomUUID()}`,
            "--loose-group-replication-start-on-boot=OFF"
          ]
        : []
    const [first, second] = yield* Effect.all([LocalServer.make({ args }), LocalServer.make({ args })], {
      concurrency: 2
    })
    yield* eventually(queryAt(second.rootUrl, "SHOW GLOBAL STATUS LIKE 'Uptime'"), ([{ Value }]) => Value >= 4)
    const alike = (sql: string) =>
      sql.replace("':', @@port, @@datadir", "':', 3306, '/data'").replace("'server_uuid', ", "")
    const { ask, copy, db, id } = yield* commitAfterCopy(first, second, alike)
    expect([yield* ask(db), yield* ask(copy)]).toEqual(["Completed", "Unknown"])
    expect(yield* ask(db, formatId({ ...id, ...lost }))).toBe("NotApplied")

    // Ids once held a hash of the place alone.
    const [{ host }] = yield* queryAt(first.rootUrl, "SELECT @@hostname AS host")
    const byPlace = { ...id, random: "1".repeat(32), home: checksum(`${host}:3306:/data`) }
    expect(yield* ask(db, formatId(byPlace))).toBe("NotApplied")
  })
)

it.scopedLive("on Vitess, the ledger is refused unless a transaction stays on one shard", () =>
  Effect.gen(function* () {
    const site = yield* freshDatabase
    yield* site.admin("CREATE TABLE orders (id INT PRIMARY KEY)")
    const order = (mode: string) =>
      Effect.flatMap(
        disguised(site.url, (sql) =>
          sql.replace("@@version ", "'8.0.30-Vitess' ").replace("@@transaction_mode", `'${mode}'`)
        ),
        (db) => db.transaction(db`INSERT INTO orders VALUES (1)`)
      )
    expect((yield* Effect.flip(order("MULTI"))).message).toContain('transaction_mode: "single"')
    yield* order("SINGLE")
    expect(yield* site.admin("SELECT id FROM orders")).toEqual([{ id: 1 }])
  })
)

it.scopedLive("on a host without shared locks, the ledger is refused with the cause", () =>
  Effect.gen(function* () {
    const site = yield* freshDatabase
    yield* site.admin("CREATE TABLE orders (id INT PRIMARY KEY)")
    // Both servers answer this with 1235, as TiDB does a shared lock.
    const unsupported = "AND 1 IN (SELECT id FROM orders LIMIT 1)"
    const db = yield* disguised(site.url, (sql) => sql.replace(/LIMIT \d+ LOCK IN SHARE MODE/, unsupported))
    const error = yield* Effect.flip(db.transaction(db`INSERT INTO orders VALUES (1)`))
    expect(error.message).toContain("must support LOCK IN SHARE MODE")
    expect(yield* site.admin("SELECT id FROM orders")).toEqual([])
  })
)
