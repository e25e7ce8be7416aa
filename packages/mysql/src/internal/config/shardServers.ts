// Finds the shards that are on the same server, so that they can share its connections.
import { Rejected } from "@effect-fanout/core"
import { refusedIn } from "@effect-fanout/core/internal"
import { Array as Arr, Either } from "effect"
import { isDeepStrictEqual } from "node:util"
import { type Checked, checkNames } from "./invalid.js"
import { given, optionNames } from "./options.js"
import type { Options } from "./types.js"
import { makeSettings, type Settings } from "./settings.js"

/** Where a shard is, and the options of its server's pool. */
export interface ShardOptions extends Options {
  /** The shard's schema, in place of the one that `url` or `database` names. */
  readonly schema?: string | undefined
}

export interface Placed {
  readonly name: string
  readonly options: Options
  readonly schema: string | undefined
  readonly settings: Settings
}

export interface ShardServer {
  readonly settings: Settings
  readonly shards: Arr.NonEmptyReadonlyArray<Placed>
}

const place = ([name, shard]: readonly [string, ShardOptions]): Checked<Placed> => {
  const { schema, ...options } = shard
  const checked = Either.flatMap(checkNames("It", shard, { ...optionNames, schema }), () => makeSettings(options))
  return Either.mapBoth(checked, {
    onLeft: refusedIn("Shard", name),
    onRight: (settings) => ({ name, options, schema: schema || settings.connection.database, settings })
  })
}

const addressOf = ({ connection: { host = "localhost", port = 3306, socketPath } }: Settings) =>
  socketPath ?? `${host.toLowerCase()}:${port}`

/** The options by their names, without the many ways of writing the address and the schema. */
const comparable = ({ options, settings: { connection, pool } }: Placed): Record<string, unknown> => ({
  ...given(options),
  ...pool,
  ...connection,
  ...{ url: undefined, host: undefined, port: undefined, username: undefined, database: undefined }
})

const toServer = (shards: Arr.NonEmptyArray<Placed>): Checked<ShardServer> => {
  const [first] = shards
  const { connection, pool } = first.settings
  const common = comparable(first)
  for (const shard of shards) {
    const own = comparable(shard)
    const option = Object.keys({ ...common, ...own }).find((key) => !isDeepStrictEqual(own[key], common[key]))
    if (option === undefined) continue
    const message = `It shares a pool with ${JSON.stringify(first.name)}, but differs in ${option}.`
    return Either.left(refusedIn("Shard", shard.name)(new Rejected({ reason: "invalid", message })))
  }
  // A shared pool logs in to no schema, so that dropping one tenant cannot lock the others out.
  const { database: _, ...login } = connection
  const alone = shards.length === 1
  const settings: Settings = {
    ...first.settings,
    connection: alone && first.schema !== undefined ? { ...login, database: first.schema } : login,
    pool: { ...pool, name: pool.name ?? (alone ? first.name : addressOf(first.settings)) }
  }
  return Either.right({ settings, shards })
}

export const groupByServer = (shards: Readonly<Record<string, ShardOptions>>): Checked<Array<ShardServer>> =>
  Either.flatMap(Either.all(Object.entries(shards).map(place)), (placed) => {
    const groups = Arr.groupBy(placed, ({ settings }) =>
      JSON.stringify([addressOf(settings), settings.connection.user])
    )
    return Either.all(Object.values(groups).map(toServer))
  })
