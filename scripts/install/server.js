// One throwaway server for all the projects.
import { createRequire } from "node:module"
import { join } from "node:path"
import { Effect, Exit, Redacted, Scope } from "effect"
import { root } from "../workspace.js"

const mysql = createRequire(join(root, "packages/mysql/"))("mysql2/promise")

/** The packages must have been built. `freshUrl` gives the URL of a new, empty database. */
export const startServer = async () => {
  const { LocalServer } = await import("../../packages/mysql/dist/testing/index.js")
  const scope = Effect.runSync(Scope.make())
  const rootUrl = Redacted.value((await Effect.runPromise(Scope.extend(LocalServer.make(), scope))).rootUrl)
  let count = 0
  const freshUrl = async () => {
    const [admin, name] = [await mysql.createConnection(rootUrl), `project${++count}`]
    await admin.query(`CREATE DATABASE ${name}`)
    await admin.end()
    return new URL(name, rootUrl).href
  }
  return { freshUrl, stop: () => Effect.runPromise(Scope.close(scope, Exit.void)) }
}
