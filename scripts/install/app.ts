// A user's first program, compiled and run in a project that has only the installed packages.
import { Database, Fanout } from "@effect-fanout/core"
import { FakeServer } from "@effect-fanout/core/testing"
import { Mysql } from "@effect-fanout/mysql"
import { LocalServer } from "@effect-fanout/mysql/testing"
import { SqlClient } from "@effect/sql"
import { Effect, Either, Redacted } from "effect"
import assert from "node:assert/strict"
import { execFile } from "node:child_process"
import { promisify } from "node:util"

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

/** The README's example, which lies beside this file. */
const readme = (url: Redacted.Redacted<string>) =>
  Effect.promise(() => promisify(execFile)(process.execPath, ["page.js"], { env: { MYSQL_URL: Redacted.value(url) } }))

const [{ declared, plain, slow }, { stdout }] = await LocalServer.make().pipe(
  Effect.flatMap(({ url }) => Effect.all([Effect.provide(page, Mysql.layer({ url })), readme(url)])),
  Effect.scoped,
  Effect.runPromise
)
assert.deepEqual([declared[0]?.word, plain[0]?.word], ["one", "two"])
assert.equal(Either.getOrThrow(Either.flip(slow))._tag, "DeadlineExceeded")
assert.match(stdout, /now: [^]*DeadlineExceeded/)

for (const path of ["core/internal/pool/pool", "core/testing/internal/server", "mysql/internal/link/link"]) {
  await assert.rejects(import(`@effect-fanout/${path}`), { code: "ERR_PACKAGE_PATH_NOT_EXPORTED" })
}
console.log("The fan-out gave two answers and left its slow branch behind, and so did the README's.")
