// Whether a write that lost its link went to a table without transactions, such as MyISAM.
import { Lexer } from "@effect-fanout/core/internal"
import { Effect } from "effect"
import type { Settings } from "../config/settings.js"
import { logIn } from "../wire/login.js"
import { ask } from "../wire/peer.js"
import type { Wire } from "../wire/wire.js"

/** A statement's tables are among its first names, however many values follow. */
const mostNames = 200

const namesIn = (sql: string): Array<string> => {
  const tokens = Lexer.tokensOf(sql).filter(
    ({ kind, start }) => kind === "word" || kind === "name" || sql[start] === '"'
  )
  return [...new Set(tokens.map((token) => Lexer.nameOf(sql, token)))].slice(0, mostNames)
}

/** A view, a routine or a trigger may write to any table of its schema. */
const question = (names: string, schemas: string): string => {
  const isNamed = (table: string, schema: string, name: string) =>
    `table_schema IN (SELECT ${schema} FROM information_schema.${table} WHERE ${schema} IN (${schemas}) AND ${name} IN (${names}))`
  const reasons = [
    `table_name IN (${names})`,
    isNamed("views", "table_schema", "table_name"),
    isNamed("routines", "routine_schema", "routine_name"),
    isNamed("triggers", "event_object_schema", "event_object_table")
  ]
  return (
    `SELECT 1 FROM information_schema.tables WHERE table_schema IN (${schemas}) AND (${reasons.join(" OR ")}) ` +
    "AND engine IN (SELECT engine FROM information_schema.engines WHERE transactions = 'NO' OR engine = 'Aria') LIMIT 1"
  )
}

/** It asks on a connection of its own, since that is rare and the answer can be slow. */
export const namesTableWithoutTransactions = (
  settings: Settings,
  schema: string | undefined,
  statements: ReadonlyArray<string>
): Effect.Effect<boolean> =>
  Effect.suspend(() => {
    let opened: Wire | undefined
    const names = [...new Set(statements.flatMap(namesIn))]
    return logIn(settings, settings.connection, (wire) => (opened = wire)).pipe(
      Effect.flatMap((wire) => {
        const list = (items: ReadonlyArray<string>) => items.map((item) => wire.connection.escape(item)).join()
        return ask(wire, question(list(names), list([schema ?? settings.connection.database ?? "", ...names])))
      }),
      Effect.match({ onFailure: () => false, onSuccess: (row) => row !== undefined }),
      Effect.ensuring(Effect.sync(() => opened?.close()))
    )
  })
