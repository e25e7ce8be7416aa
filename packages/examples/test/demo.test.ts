// These run the built program, so they need `pnpm build` first. `pnpm test` does that.
import { describe, expect, it } from "@effect/vitest"
import { FaultProxy } from "@effect-fanout/mysql/testing"
import { Effect, Redacted } from "effect"
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { admin, freshDatabase, server } from "../../mysql/test/support/index.js"
import { externalServer } from "../src/runner/environment.js"
import { startDemo } from "./process.js"
import { folder } from "./support.js"

const demo = Effect.fnUntraced(function* (args, env, given?) {
  const out = given ?? (yield* folder)
  const result = yield* (yield* startDemo(["--out", out, ...args], env)).ended
  const read = (path) => readFileSync(join(out, path), "utf8")
  return { ...result, out, read, json: (path) => JSON.parse(read(path)) }
})

const parts = (db) => ({
  MYSQL_HOST: server.host,
  MYSQL_PORT: String(server.port),
  MYSQL_DATABASE: db.name,
  MYSQL_USER: db.name,
  MYSQL_PASSWORD: db.password
})

it.scopedLive("with empty variables it starts a server, and writes the report", () =>
  Effect.gen(function* () {
    const run = yield* demo(["first-select"], { MYSQL_URL: "", MYSQL_HOST: " ", MYSQL_PORT: "" })
    expect(run).toMatchObject({ code: 0, stderr: "", stdout: expect.stringMatching(/1 +│ Чай +│ 7/) })
    expect(run.json("first-select/result.json")).toEqual({
      scenario: "first-select",
      columns: ["id", "title", "qty"],
      rows: [
        [1, "Чай", 7],
        [2, "Кофе", 4]
      ]
    })
    const [{ version }] = yield* admin("SELECT VERSION() AS version")
    expect(run.json("first-select/metrics.json")).toMatchObject({
      versions: { node: process.versions.node, driver: expect.stringMatching(/^mysql2 3\./), server: version },
      counters: { polls: 1, reaps: 1 },
      checks: { "there was exactly one reap": true },
      details: { stateAfterSend: "Pending" }
    })
    expect(run.read("first-select/result.html")).toMatch(/<svg[^]*connection \d+[^]*<td>Кофе<\/td>/)
  })
)

it.scopedLive("on MYSQL_URL it runs the six, leaves real tables alone, and writes no password", () =>
  Effect.gen(function* () {
    const db = yield* freshDatabase
    yield* db.admin("CREATE TABLE stock (id INT, qty INT); INSERT INTO stock VALUES (1, 100)")
    const run = yield* demo([], { MYSQL_URL: Redacted.value(db.url), MYSQL_PORT: "" })
    expect(run).toMatchObject({ code: 0, stderr: "" })
    const names = ["deadline-recovery", "first-select", "idle-reject", "sql-error", "two-connections", "update-result"]
    expect(readdirSync(run.out).sort()).toEqual(names)
    const written = names.flatMap((name) => readdirSync(join(run.out, name)).map((file) => run.read(join(name, file))))
    expect(run.stdout + written.join()).not.toContain(db.password)
    expect(yield* db.admin("SELECT * FROM stock")).toEqual([{ id: 1, qty: 100 }])
    expect(yield* db.admin("SHOW TABLES")).toHaveLength(1)
  })
)

it.scopedLive("an awkward password works as a variable, and escaped in a URL", () =>
  Effect.gen(function* () {
    const db = yield* freshDatabase
    const password = " p@ss/w,ord#%ё "
    yield* admin(`ALTER USER ${db.name} IDENTIFIED BY ?`, [password])
    const url = Redacted.value(db.url).replace(db.password, encodeURIComponent(password))
    for (const env of [{ ...parts(db), MYSQL_URL: "", MYSQL_PASSWORD: password }, { MYSQL_URL: url }]) {
      expect(yield* demo(["sql-error"], env)).toMatchObject({ code: 0, stderr: "" })
    }
  })
)

it.scopedLive("a failed check is reported, and gives status 1", () =>
  Effect.gen(function* () {
    const db = yield* freshDatabase
    // This character set has no Cyrillic.
    const run = yield* demo(["first-select"], { MYSQL_URL: `${Redacted.value(db.url)}?charset=latin1` })
    expect(run).toMatchObject({ code: 1, stderr: "Checks failed in first-select.\n" })
    expect(run.stdout).toContain("FAILED: the rows are Чай and Кофе")
    expect(run.json("first-select/metrics.json").checks["the rows are Чай and Кофе"]).toBe(false)
    expect(run.read("first-select/result.html")).toContain("2 of 3 checks passed")
  })
)

describe("bad input names its cause, with no password and no stack", () => {
  const behind = (fault) => (db) =>
    Effect.map(
      Effect.tap(FaultProxy.make(db.url), (proxy) => proxy[fault]),
      ({ url }) => ({ MYSQL_URL: Redacted.value(url) })
    )
  const changed = (change) => (db) => Effect.succeed({ ...parts(db), ...change(db) })

  it.scopedLive.each([
    ["a wrong password", changed((db) => ({ MYSQL_PASSWORD: `${db.password}x` })), /Access was denied/],
    ["no database", changed(() => ({ MYSQL_DATABASE: "" })), /No database selected/],
    ["a port that is no number", changed((db) => ({ MYSQL_PORT: db.password })), /MYSQL_PORT must be/],
    ["a malformed URL", changed((db) => ({ MYSQL_URL: `mysql://app:${db.password}@[` })), /url is malformed/],
    ["a closed port", behind("refuse"), /ECONNREFUSED/],
    ["a silent port", behind("silence"), /deadline of 2s passed.*connecting/]
  ])("%s", ([, environment, cause]) =>
    Effect.gen(function* () {
      const db = yield* freshDatabase
      const run = yield* demo([], yield* environment(db))
      expect(run).toMatchObject({ code: 1, stdout: "", stderr: expect.stringMatching(cause) })
      expect(run.stderr).not.toContain(db.password)
      expect(run.stderr.trim().split("\n")).toHaveLength(1)
    })
  )

  it.scopedLive("--serve is only for tenants", () =>
    Effect.gen(function* () {
      expect(yield* demo(["--serve", "sql-error"], {})).toMatchObject({
        code: 1,
        stderr: expect.stringContaining("tenants")
      })
    })
  )

  it.scopedLive("an unknown name lists the known ones", () =>
    Effect.gen(function* () {
      expect(yield* demo(["frist"], {})).toMatchObject({ code: 1, stderr: expect.stringContaining("first-select") })
    })
  )
})

it.scopedLive("a run that cannot connect leaves no older report behind", () =>
  Effect.gen(function* () {
    const [db, out] = [yield* freshDatabase, yield* folder]
    mkdirSync(join(out, "first-select"))
    writeFileSync(join(out, "first-select/result.json"), "{}")
    const run = yield* demo(["first-select"], { ...parts(db), MYSQL_PASSWORD: "wrong" }, out)
    expect([run.code, readdirSync(join(out, "first-select"))]).toEqual([1, []])
  })
)

it.effect.each([
  [{ MYSQL_HOST: "localhost" }, true],
  [{ MYSQL_URL: "mysql://app@[::1]/app" }, true],
  [{ MYSQL_HOST: "db.example" }, false],
  [{ MYSQL_HOST: "localhost", MYSQL_URL: "mysql://app@db.example/app" }, false]
])("the server's key is taken on trust only over loopback: %j", ([env, allowed]) =>
  Effect.gen(function* () {
    const { poolConfig } = yield* Effect.flatten(externalServer(env))
    expect(poolConfig.allowPublicKeyRetrieval).toBe(allowed)
  })
)
