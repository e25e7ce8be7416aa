// Finds out what a connection has reached: which server, and whether a proxy that reads SQL stands before it.
import type { Driver } from "@effect-fanout/core/internal"
import { Effect } from "effect"
import { isRefusal } from "./failure.js"
import type { Part } from "./result.js"
import type { Wire } from "./wire.js"

/** One run of one server. An address can lead to several. */
export interface Server {
  /** The same for every connection to one server, also after it restarts. */
  readonly place: string
  /** Changes when the server restarts, and with it the meaning of every thread id. */
  readonly boot: string
}

/**
 * Whether the server has surely restarted between the two. One part of `boot` alone can change while it runs: when its
 * clock is set back, or after 16 million calls of UUID_SHORT.
 */
export const hasRestarted = (before: Server, after: Server): boolean => {
  const parts = before.boot.split(" ")
  return after.boot.split(" ").every((part, index) => part !== parts[index])
}

export interface Peer {
  readonly server: Server
  /** `CONNECTION_ID()`, in digits. */
  readonly thread: string
  /** Neither MySQL nor MariaDB, but a server that speaks their protocol. */
  readonly imitation: boolean
  /** Vitess reports its own faults with the error numbers of a statement that was stopped. */
  readonly relays: boolean
  readonly readOnly: boolean
  readonly maxPacket: number
}

/** What a driver's connections have learnt about their address. */
export interface Route {
  /** `undefined` until it has been tried. */
  takesMultipleStatements: boolean | undefined
  /** A proxy that shares server connections has made up the id in a greeting. Ids that agree may then do so by chance. */
  proxied: boolean
}

const columns = (boot: string, more: string) =>
  "SELECT CONCAT(CONNECTION_ID()), VERSION(), @@read_only, @@innodb_read_only, " +
  "GREATEST(@@max_allowed_packet, @@net_buffer_length), " +
  `${boot}, @@hostname, @@port, @@server_id, @@datadir${more} LIMIT 1`

/**
 * A UUID ends in a number drawn at start-up, and a short one holds the second of the start-up. MariaDB skips the
 * comment.
 */
export const peerQuery: string = columns(
  "CONCAT(RIGHT(UUID(), 17), ' ', UUID_SHORT() >> 24)",
  " /*!50700 , @@server_uuid */"
)
/** TiDB has no UUID_SHORT. */
const simplerPeerQuery = columns("RIGHT(UUID(), 17)", "")

/** MariaDB 12 gives `read_only` as a word. */
export const isOn = (value: unknown): boolean => !["0", "OFF"].includes(String(value))

export const firstRow = (part: Part | undefined): ReadonlyArray<unknown> | undefined =>
  Array.isArray(part) ? (part[0] as ReadonlyArray<unknown> | undefined) : undefined

/** Reads the row of `peerQuery`, and tells the wire and the route what it shows. */
export const readPeer = (wire: Wire, route: Route, row: ReadonlyArray<unknown> | undefined): Peer | undefined => {
  const [id, version = "", readOnly, engineReadOnly, maxPacket, boot, ...place] = row ?? []
  const versions = `${wire.greeting.serverVersion} ${String(version)}`
  const thread = String(id)
  wire.flavor = /mariadb/i.test(versions) ? "mariadb" : "mysql"
  if (!/^\d+$/.test(thread)) return undefined
  // The greeting has room for 32 bits of the id.
  const direct = Number(BigInt.asUintN(32, BigInt(thread))) === wire.greeting.connectionId
  const relays = /vitess|planetscale/i.test(versions)
  route.proxied ||= !direct || relays
  return {
    server: { place: place.join("\n"), boot: String(boot) },
    thread,
    imitation: relays || /tidb|oceanbase/i.test(versions),
    relays,
    readOnly: isOn(readOnly) || isOn(engineReadOnly),
    maxPacket: Number(maxPacket) || Infinity
  }
}

/** The first row of a statement, or `undefined` if the host does not take it. */
export const ask = (wire: Wire, sql: string): Effect.Effect<ReadonlyArray<unknown> | undefined, Driver.Failure> =>
  Effect.flatMap(wire.script([sql]), ({ failure, parts }) =>
    failure === undefined || isRefusal(failure)
      ? Effect.succeed(failure === undefined ? firstRow(parts[0]) : undefined)
      : Effect.fail(failure)
  )

/** Asks one statement at a time, as every host allows. It gives `undefined` if the host will not say. */
export const findPeer = (wire: Wire, route: Route): Effect.Effect<Peer | undefined, Driver.Failure> =>
  Effect.gen(function* () {
    const row = (yield* ask(wire, peerQuery)) ?? (yield* ask(wire, simplerPeerQuery))
    if (route.takesMultipleStatements === undefined && wire.connection.config.multipleStatements === true) {
      route.takesMultipleStatements = (yield* ask(wire, "SELECT 1 LIMIT 1; SELECT 2")) !== undefined
    }
    return readPeer(wire, route, row)
  })
