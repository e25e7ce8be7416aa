// Gives a connection its character set, variables and schema: after its login, and again after each reset.
import type { Driver } from "@effect-fanout/core/internal"
import { Effect } from "effect"
import { escapeId } from "mysql2"
import { isAscii } from "node:buffer"
import { tracking } from "../cluster/gtids.js"
import type { Settings } from "../config/settings.js"
import { isRefusal, lost } from "../wire/failure.js"
import { ask, findPeer, firstRow, type Peer, peerQuery, readPeer, type Route } from "../wire/peer.js"
import type { Wire } from "../wire/wire.js"

/** What a reset must bring back. */
interface Defaults {
  readonly sqlMode: string
  readonly role: string
  readonly hasSchema: boolean
  readonly hasInitConnect: boolean
}

/** What the server said of a session when it was first set up. A host may refuse to say either. */
export interface Session {
  readonly peer: Peer | undefined
  readonly defaults: Defaults | undefined
  /** The words of its `sql_mode`, once it is set up. */
  readonly sqlModes: ReadonlyArray<string>
  /** Whether the server reports changes to the session and to its transaction. */
  readonly isTracked: boolean
}

/** With another `completion_type`, a COMMIT would close the connection or begin the next transaction. */
const ownVariables =
  "SET SESSION completion_type = 'NO_CHAIN', session_track_state_change = ON, " +
  "session_track_transaction_info = 'CHARACTERISTICS'"

/** Only an OK packet holds what the trackers report, and on MariaDB only that of a statement which changes something. */
export const effectsQuery = "/*M! SET STATEMENT max_statement_time = 0 FOR */ DO 0"

const modeQuery = "SELECT @@sql_mode LIMIT 1"

const sessionOf = (
  peer: Peer | undefined,
  defaults: Defaults | undefined,
  mode: ReadonlyArray<unknown> | undefined,
  isTracked: boolean
): Session => ({ peer, defaults, sqlModes: String(mode?.[0]).split(","), isTracked })

export const useSchema = (schema: string): string => `USE ${escapeId(schema, true)}`

/** MySQL has no way back to having no default schema. */
export const noSchema = (): Driver.Failure =>
  lost("NO_DEFAULT_DATABASE", "The connection has chosen a database, and none is configured to go back to.")

const unlikeNew = (why: string): Driver.Failure => lost("NOT_RESET", `A reset cannot restore this connection: ${why}.`)

/** MySQL before 8.0 has no roles. Each server reads only its own comment. */
const currentRole = "CONCAT_WS('', '' /*!80000 , CURRENT_ROLE() */ /*M! , CURRENT_ROLE() */)"
const defaultsQuery = `SELECT @@sql_mode, ${currentRole}, DATABASE(), LENGTH(@@init_connect) LIMIT 1`

const readDefaults = (row: ReadonlyArray<unknown> | undefined): Defaults | undefined =>
  row && {
    sqlMode: String(row[0]),
    role: String(row[1]),
    hasSchema: row[2] !== null,
    hasInitConnect: Number(row[3]) > 0
  }

/** Without these, the server cuts values and results, and says so in a warning at most. */
const uncut = (sqlMode: string): string =>
  `, sql_mode = CONCAT_WS(',', NULLIF(${sqlMode}, ''), 'STRICT_TRANS_TABLES')` +
  ", group_concat_max_len = 1073741824, sql_select_limit = 18446744073709551615"

/** The user's variables come after `ours`, and so win. */
const assignments = (wire: Wire, settings: Settings, ours: string): string => {
  const millis = settings.statementTimeoutMillis
  return (
    `SET autocommit = 1${ours}` +
    settings.variables.map(([name, value]) => `, @@SESSION.${name} = ${wire.connection.escape(value)}`).join("") +
    (settings.tracksGtids === true ? tracking : "") +
    // Each server reads only its own comment.
    (millis === undefined
      ? ""
      : ` /*!50708 , @@SESSION.max_execution_time = ${millis} */ /*M! , @@SESSION.max_statement_time = ${millis / 1000} */`)
  )
}

/**
 * ProxySQL stops routing a connection that sends SET among other statements. And until SET NAMES has been answered,
 * text is encoded in whatever character set a reset has left.
 */
const fitInOneText = (settings: Settings, route: Route, statements: ReadonlyArray<string>): boolean =>
  settings.connection.multipleStatements === true &&
  route.takesMultipleStatements === true &&
  !route.proxied &&
  isAscii(Buffer.from(statements.join()))

const run = (wire: Wire, statement: string): Effect.Effect<void, Driver.Failure> =>
  Effect.flatMap(wire.script([statement]), ({ failure }) => (failure ? Effect.fail(failure) : Effect.void))

/** Sets up a new session. On a host that is known to be a plain server, it takes one round trip. */
export const setUp = (wire: Wire, settings: Settings, route: Route): Effect.Effect<Session, Driver.Failure> =>
  Effect.gen(function* () {
    const [names, variables] = [`SET NAMES ${settings.names}`, assignments(wire, settings, uncut("@@sql_mode"))]
    const statements = [names, peerQuery, defaultsQuery, variables, ownVariables, modeQuery]
    if (fitInOneText(settings, route, statements)) {
      const { failure, parts } = yield* wire.script(statements)
      if (failure === undefined) {
        const [, peer, defaults, , , mode] = parts.map(firstRow)
        return sessionOf(readPeer(wire, route, peer), readDefaults(defaults), mode, true)
      }
      if (!isRefusal(failure)) return yield* Effect.fail(failure)
      if (parts.length === 0) route.takesMultipleStatements = undefined
    }
    yield* run(wire, names)
    const [peer, defaults] = [yield* findPeer(wire, route), readDefaults(yield* ask(wire, defaultsQuery))]
    yield* Effect.catchIf(run(wire, variables), isRefusal, () => run(wire, assignments(wire, settings, "")))
    // A proxy that shares connections would tie this one to a server for a variable that it does not know.
    const refusal = route.proxied ? undefined : (yield* wire.script([ownVariables])).failure
    if (refusal !== undefined && !isRefusal(refusal)) return yield* Effect.fail(refusal)
    return sessionOf(peer, defaults, yield* ask(wire, modeQuery), !route.proxied && refusal === undefined)
  })

/** Sets up a session that was reset. It fails if the session cannot be made as it was at first. */
export const restore = (
  wire: Wire,
  settings: Settings,
  route: Route,
  { defaults, isTracked }: Session
): Effect.Effect<void, Driver.Failure> =>
  Effect.gen(function* () {
    const { database } = settings.connection
    if (defaults === undefined) return yield* Effect.fail(unlikeNew("the host does not tell its defaults"))
    const statements = [
      `SET NAMES ${settings.names}`,
      defaultsQuery,
      // The login adds IGNORE_SPACE to the SQL mode, and a reset takes it away.
      assignments(wire, settings, uncut(wire.connection.escape(defaults.sqlMode))),
      ...(isTracked ? [ownVariables] : []),
      ...(database === undefined ? [] : [useSchema(database)])
    ]
    const together = fitInOneText(settings, route, statements)
    const { failure, parts } = yield* together ? wire.script(statements) : wire.oneByOne(statements)
    if (failure !== undefined) return yield* Effect.fail(failure)
    const now = readDefaults(firstRow(parts[1]))
    if (now?.role !== defaults.role) return yield* Effect.fail(unlikeNew("its role has changed"))
    if (database === undefined && now.hasSchema) return yield* Effect.fail(noSchema())
    // The server runs it only at login, and a reset undoes what it has set, such as the time zone.
    if (now.hasInitConnect) return yield* Effect.fail(unlikeNew("the server has an init_connect"))
  })
