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
        return ask(
          wire,
          `SELECT 1 FROM information_schema.tables WHERE table_name IN (${list(names)}) ` +
            `AND table_schema IN (${list([schema ?? settings.connection.database ?? "", ...names])}) ` +
            "AND engine IN (SELECT engine FROM information_schema.engines WHERE transactions = 'NO' OR engine = 'Aria') LIMIT 1"
        )
      }),
      Effect.match({ onFailure: () => false, onSuccess: (row) => row !== undefined }),
      Effect.ensuring(Effect.sync(() => opened?.close()))
    )
  })
