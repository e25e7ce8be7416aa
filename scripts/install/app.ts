// A user's first program, compiled and run in a project that has only the installed packages.
import { Database, Fanout } from "@effect-fanout/core"
import { FakeServer } from "@effect-fanout/core/testing"
import { Mysql } from "@effect-fanout/mysql"
import { LocalServer } from "@effect-fanout/mysql/testing"
import { SqlClient } from "@effect/sql"
import { Effect, Either } from "effect"
import assert from "node:assert/strict"

// These are exported so that the compiler has to name their inferred types in a declaration file.
export const fake = FakeServer.make()
export const session = Effect.flatMap(Database.Database, (db) => db.session)
export const page = Effect.gen(function* () {
  const db = yield* Database.Database
  const sql = yield* SqlClient.SqlClient
  return yield* Fanout.all(
    {
      declared: db.query(db<{ word: string }>`SELECT ${"one"} AS word`),
      plain: sql<{ word: string }>`SELECT ${"two"} AS word`,
      slow: Fanout.optional(db.query(db`SELECT SLEEP(600)`), { within: "200 millis" })
    },
    { within: "1 minute" }
  )
})

const { declared, plain, slow } = await Effect.runPromise(
  Effect.scoped(Effect.flatMap(LocalServer.make(), ({ url }) => Effect.provide(page, Mysql.layer({ url }))))
)
assert.deepEqual([declared[0]?.word, plain[0]?.word], ["one", "two"])
assert.equal(Either.isLeft(slow) && slow.left._tag, "DeadlineExceeded")

for (const path of ["core/internal/pool", "core/testing/internal/server", "mysql/internal/link"]) {
  await assert.rejects(import(`@effect-fanout/${path}`), { code: "ERR_PACKAGE_PATH_NOT_EXPORTED" })
}
console.log("The fan-out gave two answers, and left its slow branch behind.")
