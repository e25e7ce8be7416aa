import type { Driver } from "@effect-fanout/core/internal"
import { makeCompiler } from "@effect/sql-mysql2/MysqlClient"
import { Effect, type Scope } from "effect"
import { KillConnections } from "./kill/killConnections.js"
import { number } from "./keys/scalar.js"
import { ordinal } from "./keys/time.js"
import { Host } from "./link/host.js"
import { Link } from "./link/link.js"
import type { Settings } from "./config/settings.js"

const attributesOf = ({ database, host, port, socketPath }: Settings["connection"]) => ({
  "db.system.name": "mysql",
  ...(socketPath === undefined
    ? { "server.address": host ?? "localhost", "server.port": port ?? 3306 }
    : { "server.address": socketPath }),
  ...(database === undefined ? {} : { "db.namespace": database })
})

/** By default mysql2 gives a DECIMAL, and an integer that a number cannot hold, as a string. */
const losslessKeysOf = (connection: Settings["connection"]) => {
  const { bigNumberStrings, decimalNumbers, supportBigNumbers, typeCast = true } = connection
  if (typeCast !== true || !supportBigNumbers) return []
  // An ordinal that arrives as a string costs more than the token that it stands in for.
  return [...(decimalNumbers ? [] : [number.name]), ...(bigNumberStrings ? [] : [ordinal.name])]
}

/** The mysql2 driver. Its scope owns the kill connections, while each link belongs to whoever opened it. */
export const makeDriver = (settings: Settings): Effect.Effect<Driver.Driver, never, Scope.Scope> =>
  Effect.gen(function* () {
    const route = { takesMultipleStatements: undefined, proxied: false }
    const killer = settings.cancel === "off" ? undefined : yield* KillConnections.make(settings, route)
    const host = new Host(settings.pool.name ?? "default", route, killer)
    return {
      open: (onLost) => new Link(settings, host, onLost),
      compiler: makeCompiler,
      attributes: attributesOf(settings.connection),
      losslessKeys: losslessKeysOf(settings.connection)
    }
  })
