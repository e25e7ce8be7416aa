import type { Driver } from "@effect-fanout/core"
import { Effect } from "effect"
import { escapeId } from "mysql2"
import { isAscii } from "node:buffer"
import { cannotCancel, lost } from "../wire/failure.js"
import type { Part } from "../wire/result.js"
import { readServer, type Server, serverColumns } from "../kill/server.js"
import type { Settings } from "../config/settings.js"
import type { Transcript, Wire } from "../wire/wire.js"

/** What the server said of a session while it was set up. */
export interface Session {
  readonly thread: number
  readonly sqlMode: string
  readonly role: string
  /** Unknown when cancelling is off. */
  readonly server: Server | undefined
}

export const useSchema = (schema: string): string => `USE ${escapeId(schema, true)}`

/** MySQL has no way back to having no default schema. */
export const noSchema = (): Driver.Failure =>
  lost("NO_DEFAULT_DATABASE", "The connection has chosen a database, and none is configured to go back to.")

/** MySQL before 8.0 has no roles. Each server reads only its own comment. */
const currentRole = "CONCAT_WS('', '' /*!80000 , CURRENT_ROLE() */ /*M! , CURRENT_ROLE() */)"

const unlikeNew = (why: string): Driver.Failure => lost("NOT_RESET", `A reset cannot restore this connection: ${why}.`)

const assignments = (wire: Wire, settings: Settings, previous: Session | undefined): string => {
  // The login adds IGNORE_SPACE to the SQL mode, and a reset takes it away.
  const variables = [...(previous ? [["sql_mode", previous.sqlMode] as const] : []), ...settings.variables]
  const millis = settings.statementTimeoutMillis
  return (
    "SET autocommit = 1" +
    variables.map(([name, value]) => `, @@SESSION.${name} = ${wire.connection.escape(value)}`).join("") +
    // Each server reads only its own comment.
    (millis === undefined
      ? ""
      : ` /*!50708 , @@SESSION.max_execution_time = ${millis} */ /*M! , @@SESSION.max_statement_time = ${millis / 1000} */`)
  )
}

const oneByOne = (wire: Wire, statements: ReadonlyArray<string>): Effect.Effect<Transcript> =>
  Effect.gen(function* () {
    const parts: Array<Part> = []
    for (const statement of statements) {
      const step = yield* wire.script([statement])
      parts.push(...step.parts)
      if (step.failure !== undefined) return { parts, failure: step.failure }
    }
    return { parts, failure: undefined }
  })

/** Sets up a new session, or one that was reset, given its `previous` state. It normally takes one round trip. */
export const setUp = (
  wire: Wire,
  settings: Settings,
  lock: string | undefined,
  previous?: Session
): Effect.Effect<Session, Driver.Failure> =>
  Effect.gen(function* () {
    const { database, multipleStatements } = settings.connection
    // mysql2 compiles and keeps a parser for each list of column names, so none may hold the lock's.
    const proof = lock === undefined ? "" : `, GET_LOCK('${lock}', 0) AS locked, ${serverColumns}`
    const statements = [
      `SET NAMES ${settings.names}`,
      `SELECT CONNECTION_ID(), @@sql_mode, DATABASE(), ${currentRole}, LENGTH(@@init_connect)${proof} LIMIT 1`,
      assignments(wire, settings, previous),
      ...(previous && database !== undefined ? [useSchema(database)] : [])
    ]
    // Until SET NAMES has been answered, text is encoded in whatever character set a reset has left.
    const together = multipleStatements === true && isAscii(Buffer.from(statements.join()))
    const { failure, parts } = yield* together ? wire.script(statements) : oneByOne(wire, statements)

    const row = Array.isArray(parts[1]) ? (parts[1][0] as ReadonlyArray<unknown> | undefined) : undefined
    if (failure !== undefined) {
      const refused = lock !== undefined && failure.fate === "answered" && parts.length > 0 && row === undefined
      return yield* Effect.fail(refused ? cannotCancel(failure) : failure)
    }
    const [thread, sqlMode, schema, role, initLength, locked, ...server] = row ?? []
    if (lock !== undefined && Number(locked) !== 1) {
      return yield* Effect.fail(cannotCancel(lost("LOCK_NOT_GRANTED", "The server did not grant a named lock.")))
    }
    if (previous && database === undefined && schema !== null) return yield* Effect.fail(noSchema())
    if (previous && previous.role !== String(role)) return yield* Effect.fail(unlikeNew("its role has changed"))
    // The server runs it only at login, and a reset undoes what it has set, such as the time zone.
    if (previous && Number(initLength) > 0) return yield* Effect.fail(unlikeNew("the server has an init_connect"))
    return {
      thread: Number(thread),
      sqlMode: previous?.sqlMode ?? String(sqlMode),
      role: String(role),
      server: lock === undefined ? undefined : readServer(server)
    }
  })
