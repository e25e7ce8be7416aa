import { Effect } from "effect"
import { execFile } from "node:child_process"
import { existsSync, realpathSync } from "node:fs"
import { delimiter, resolve } from "node:path"
import { promisify } from "node:util"
import { LocalServerError } from "./error.js"

/** Which of the two servers it is. */
export type Flavor = "mysql" | "mariadb"

export interface Binary {
  readonly flavor: Flavor
  readonly path: string
  readonly version: string
}

const variables = { mysql: "FANOUT_MYSQLD", mariadb: "FANOUT_MARIADBD" }

const isFlavor = (name: string): name is Flavor => Object.hasOwn(variables, name)

/** An environment variable. An empty one counts as unset. */
export const setting = (name: string): string | undefined => process.env[name]?.trim() || undefined

const missing = (message: string) => new LocalServerError({ reason: "binary-missing", message })

const onPath = (name: string) =>
  (setting("PATH") ?? "")
    .split(delimiter)
    .filter(Boolean)
    .map((folder) => resolve(folder, name))
    .filter(existsSync)

// The name proves nothing: MariaDB also installs itself as `mysqld`.
const identify = (name: string, wanted: Flavor | undefined): Effect.Effect<Binary, LocalServerError> =>
  Effect.gen(function* () {
    const path = name.includes("/") ? name : (onPath(name)[0] ?? name)
    const { stdout } = yield* Effect.tryPromise({
      try: (signal) => promisify(execFile)(path, ["--no-defaults", "--version"], { signal }),
      catch: (error) => missing(`Could not run the server binary ${name}: ${(error as Error).message}`)
    })
    const flavor = stdout.includes("-MariaDB") ? "mariadb" : "mysql"
    if (!/Ver \d/.test(stdout) || (wanted ?? flavor) !== flavor) {
      return yield* missing(`${name} is not a ${wanted ?? "mysql or mariadb"} server.`)
    }
    return { flavor, path: realpathSync(path), version: stdout }
  })

export const find = (options: {
  readonly flavor?: Flavor | undefined
  readonly binary?: string | undefined
}): Effect.Effect<Binary, LocalServerError> =>
  Effect.gen(function* () {
    const preferred = options.binary
      ? undefined
      : setting("FANOUT_SERVERS")
          ?.toLowerCase()
          .match(/[^\s,]+/)?.[0]
    const wanted = options.flavor ?? preferred
    if (wanted !== undefined && !isFlavor(wanted)) {
      return yield* new LocalServerError({
        reason: "invalid",
        message: `Unknown server flavor "${wanted}". Use mysql or mariadb.`
      })
    }
    if (options.binary) return yield* identify(options.binary, wanted)
    const flavors: ReadonlyArray<Flavor> = wanted ? [wanted] : ["mysql", "mariadb"]
    for (const flavor of flavors) {
      const named = setting(variables[flavor])
      if (named) return yield* identify(named, flavor)
    }
    for (const path of ["mysqld", "mariadbd"].flatMap(onPath)) {
      const found = yield* Effect.option(identify(path, wanted))
      if (found._tag === "Some") return found.value
    }
    const names = flavors.map((flavor) => variables[flavor]).join(" or ")
    return yield* missing(`No ${flavors.join(" or ")} server is on PATH. Install one, or name its binary in ${names}.`)
  })
