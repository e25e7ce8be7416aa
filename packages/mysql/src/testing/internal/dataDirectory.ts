// Initialising takes seconds and copying takes a tenth of one, so each binary is initialised once, as a template.
import { Effect, type Scope } from "effect"
import { createHash } from "node:crypto"
import { existsSync } from "node:fs"
import { cp, mkdir, readdir, readFile, rename, rm, writeFile } from "node:fs/promises"
import { tmpdir } from "node:os"
import { join, resolve } from "node:path"
import { type Binary, setting } from "./binary.js"
import { command, share } from "./command.js"
import { attempt, type LocalServerError } from "./error.js"
import * as Watchdog from "./watchdog.js"

// mariadb-install-db feeds the server these same scripts, but it needs tools from the client package.
const bootstrapScript = async (binary: Binary) => {
  const folder = share(binary)
  if (folder === undefined) throw new Error(`no share folder was installed with ${binary.path}`)
  const prefix = (await readdir(folder)).includes("mariadb_system_tables.sql") ? "mariadb" : "mysql"
  const scripts = ["system_tables", "performance_tables", "system_tables_data"].map((name) =>
    readFile(join(folder, `${prefix}_${name}.sql`), "utf8")
  )
  return [
    "CREATE DATABASE IF NOT EXISTS mysql;\nUSE mysql;\nSET @auth_root_socket = NULL;",
    ...(await Promise.all(scripts)),
    "DELETE FROM mysql.global_priv WHERE user IN ('root', '');\n"
  ].join("\n")
}

const initialise = (binary: Binary, args: ReadonlyArray<string>, parent: string, template: string) =>
  Effect.gen(function* () {
    const home = yield* Watchdog.folder(parent)
    const data = join(home.path, "data")
    const base = [...command(binary, home.path), ...args]
    const what = `initialise ${binary.flavor}`
    if (binary.flavor === "mysql") {
      yield* Watchdog.complete(what, home, [...base, "--initialize-insecure"])
    } else {
      const script = join(home.path, "bootstrap.sql")
      yield* attempt(what, async () => {
        await mkdir(data)
        await writeFile(script, await bootstrapScript(binary))
      })
      yield* Watchdog.complete(what, home, [...base, "--bootstrap"], script)
    }
    yield* attempt(what, async () => {
      // It holds the server's UUID, which must differ between copies.
      await rm(join(data, "auto.cnf"), { force: true })
      await rename(data, template).catch((error) => {
        // Another process may have finished the same template first.
        if (!existsSync(template)) throw error
      })
    })
  }).pipe(Effect.scoped)

let untilExit: string | undefined

const templates = Effect.gen(function* () {
  const cache = setting("FANOUT_CACHE")
  if (cache !== undefined) {
    const path = resolve(cache, `templates-${process.getuid?.()}`)
    yield* attempt("make a folder in FANOUT_CACHE", () => mkdir(path, { recursive: true }))
    return path
  }
  return (untilExit ??= yield* Watchdog.folderUntilExit(tmpdir()))
})

const oneAtATime = Effect.unsafeMakeSemaphore(1)

const fixedAtInitialisation = /^--(lower.case.table.names|innodb.page.size)=/

/** A scoped folder whose `data` is a fresh data directory. */
export const make = (
  binary: Binary,
  args: ReadonlyArray<string>
): Effect.Effect<Watchdog.Folder, LocalServerError, Scope.Scope> =>
  Effect.gen(function* () {
    const fixed = args.filter((arg) => fixedAtInitialisation.test(arg))
    const key = createHash("sha256").update(JSON.stringify([binary.version, command(binary, ""), fixed]))
    const name = `${binary.flavor}-${key.digest("hex").slice(0, 12)}`
    const template = yield* Effect.gen(function* () {
      const parent = yield* templates
      const path = join(parent, name)
      if (!existsSync(path)) yield* initialise(binary, fixed, parent, path)
      return path
    }).pipe(oneAtATime.withPermits(1))
    const home = yield* Watchdog.folder(tmpdir())
    yield* attempt("copy the data directory", () => cp(template, join(home.path, "data"), { recursive: true }))
    return home
  })
