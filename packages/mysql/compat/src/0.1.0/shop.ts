// An application on one server: the stock client's calls, fan-outs, transactions, sessions and each kind of error.
import { Cleanup, Database, Deadline, Fanout, Session, Timeline } from "@effect-fanout/core"
import { Mysql } from "@effect-fanout/mysql"
import { FaultProxy } from "@effect-fanout/mysql/testing"
import { SqlClient, SqlSchema } from "@effect/sql"
import { Config, Effect, Either, Schema, Stream, String } from "effect"

const show = (label: string, value: unknown) => console.log(label, JSON.stringify(value))

const program = (proxy: FaultProxy.FaultProxy) =>
  Effect.gen(function* () {
    const db = yield* Database.Database
    const sql = yield* SqlClient.SqlClient
    yield* sql`CREATE TABLE items (id INT PRIMARY KEY AUTO_INCREMENT, item_name VARCHAR(20) UNIQUE, price DECIMAL(6, 2),
      tags JSON, big BIGINT)`
    const items = ["pen", "ink"].map((itemName, at) => ({ itemName, price: at + 1.5, big: 2n ** 60n }))
    const { affectedRows, insertId } = yield* db.write(sql`INSERT INTO items ${sql.insert(items)}`)
    show("insert", { affectedRows, insertId })
    show("rows", yield* sql`SELECT id, item_name, price, tags, big FROM items ORDER BY id`)
    show("values", yield* sql`SELECT id, item_name FROM items ORDER BY id`.values)
    show("stream", [...(yield* Stream.runCollect(db.stream(db`SELECT id FROM items ORDER BY id`)))])
    const byName = SqlSchema.single({
      Request: Schema.String,
      Result: Schema.Struct({ id: Schema.Int }),
      execute: (name) => sql`SELECT id FROM items WHERE item_name = ${name}`
    })
    show("schema", yield* byName("ink"))

    const count = db.query(db<{ n: number }>`SELECT COUNT(*) AS n FROM items`)
    const slow = db.query(db`SELECT SLEEP(60)`, { cleanup: Cleanup.cancel("5 seconds") })
    const page = yield* Fanout.all({ count, ads: Fanout.optional(slow, { within: 50 }) }, { within: "1 minute" })
    show("fan-out", [page.count, Either.isLeft(page.ads) && page.ads.left._tag])
    const late = yield* Effect.flip(Fanout.all({ slow }, { within: "50 millis" }))
    show("deadline", late._tag === "DeadlineExceeded" && [late.message, late.branches, late.retryable])
    show("remaining", `${yield* Deadline.remaining}`)

    const failures = yield* Fanout.settled(
      {
        duplicate: db.write(db`INSERT INTO items (item_name) VALUES ('pen')`),
        column: db.query(db`SELECT nope FROM items`),
        table: db`SELECT 1 FROM nowhere`,
        syntax: db.query(db`SELEC 1`)
      },
      { concurrency: 1 }
    )
    for (const result of Object.values<Either.Either<unknown, { readonly _tag: string }>>(failures)) {
      const error: Record<string, unknown> = { ...Either.getOrThrow(Either.flip(result)) }
      show(
        "error",
        ["_tag", "branch", "reason", "errno", "sqlState", "retryable"].map((key) => error[key])
      )
    }

    const add = (name: string) => db.write(db`INSERT INTO items (item_name) VALUES (${name})`, { atomic: true })
    const inner = Effect.ignore(sql.withTransaction(Effect.zipRight(add("undone"), Effect.fail("no"))))
    yield* db.transaction(Effect.zipRight(add("kept"), inner), { isolation: "read committed" })
    show("transaction", yield* sql`SELECT item_name FROM items ORDER BY id`.values)

    const timeline = yield* Timeline.make
    const polled = Effect.gen(function* () {
      const session = yield* db.session
      const idle = yield* Effect.flip(session.reap)
      yield* session.send(db`SELECT 1 AS one`)
      const ready = yield* Session.wait([session])
      return [idle._tag === "Rejected" && idle.reason, yield* ready.state, yield* ready.reap]
    })
    show("session", yield* timeline.record(Effect.scoped(polled)))
    show(
      "timeline",
      (yield* timeline.events).map(({ _tag }) => _tag)
    )

    yield* proxy.dropReply("INSERT INTO items (item_name) VALUES ('lost')")
    const lost = yield* Effect.flip(db.write(db`INSERT INTO items (item_name) VALUES ('lost')`, { prepared: false }))
    show("lost reply", [lost._tag, Database.isRetryable(lost), lost._tag === "OutcomeUnknown" && lost.cause.reason])
    show("afterwards", yield* count)
  })

await Effect.gen(function* () {
  const proxy = yield* FaultProxy.make(yield* Config.redacted("COMPAT_URL"))
  const layer = Mysql.layer({
    url: proxy.url,
    maxConnections: 4,
    idleTimeout: "1 minute",
    sessionVariables: { time_zone: "+00:00" },
    transformQueryNames: String.camelToSnake,
    transformResultNames: String.snakeToCamel
  })
  yield* Effect.provide(program(proxy), layer)
}).pipe(Effect.scoped, Effect.runPromise)
