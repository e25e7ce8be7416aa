// Whether a write that lost its link went to a table without transactions, such as MyISAM.
import { type Driver, Lexer } from "@effect-fanout/core/internal"
import { Effect } from "effect"
import type { Settings } from "../config/settings.js"
import { logIn } from "../wire/login.js"
import type { Wire } from "../wire/wire.js"

/** A statement's tables are among its first names, however many values follow. */
const mostNames = 200

/** Where the code that a name can run is: the table, and its columns for the code, the schema and the name. */
const storedCode = [
  ["views", "view_definition", "table_schema", "table_name"],
  ["routines", "routine_definition", "routine_schema", "routine_name"],
  ["triggers", "action_statement", "event_object_schema", "event_object_table"]
] as const

const namesIn = (sql: string): Array<string> => {
  const tokens = Lexer.tokensOf(sql).filter(
    ({ kind, start }) => kind === "word" || kind === "name" || sql[start] === '"'
  )
  return [...new Set(tokens.map((token) => Lexer.nameOf(sql, token)))]
}

/** Follows views, routines and triggers. One whose code the account may not see can write to any table. */
const search = (wire: Wire, schema: string, named: ReadonlyArray<string>): Effect.Effect<boolean, Driver.Failure> =>
  Effect.gen(function* () {
    const names = new Set([schema, ...named])
    const list = () => Array.from(names, (name) => wire.connection.escape(name)).join()
    const column = (sql: string) =>
      Effect.flatMap(wire.script([sql]), ({ failure, parts }) =>
        failure
          ? Effect.fail(failure)
          : Effect.succeed((parts[0] as Array<Array<unknown>>).map(([cell]) => String(cell ?? "")))
      )
    let isHidden = false
    for (let known = 0; known < names.size;) {
      known = names.size
      const tables = yield* column(
        `SELECT table_name FROM information_schema.tables WHERE table_schema IN (${list()}) AND engine IN ` +
          "(SELECT engine FROM information_schema.engines WHERE transactions = 'NO' OR engine = 'Aria')"
      )
      for (const [table, code, ofSchema, name] of storedCode) {
        const filter = `${ofSchema} IN (${list()}) AND ${name} IN (${list()})`
        const texts = yield* column(`SELECT ${code} FROM information_schema.${table} WHERE ${filter}`)
        isHidden ||= texts.includes("")
        for (const found of texts.flatMap(namesIn)) names.add(found)
      }
      const inLowerCase = new Set(Array.from(names, (name) => name.toLowerCase()))
      if (tables.some((table) => isHidden || inLowerCase.has(table.toLowerCase()))) return true
    }
    return false
  })

/** It asks on a connection of its own, since that is rare and the answer can be slow. */
export const namesTableWithoutTransactions = (
  settings: Settings,
  schema: string | undefined,
  statements: ReadonlyArray<string>
): Effect.Effect<boolean> =>
  Effect.suspend(() => {
    let opened: Wire | undefined
    const names = statements.flatMap((sql) => namesIn(sql).slice(0, mostNames))
    return logIn(settings, settings.connection, (wire) => (opened = wire)).pipe(
      Effect.flatMap((wire) => search(wire, schema ?? settings.connection.database ?? "", names)),
      Effect.match({ onFailure: () => false, onSuccess: (found) => found }),
      Effect.ensuring(Effect.sync(() => opened?.close()))
    )
  })
