// Recognises the statements of internal/ledger/table.ts, so that they need no script.
import { statements, unguarded } from "../../internal/ledger/table.js"

/** Ids and values are hex, as they travel. */
export type LedgerOperation =
  | { readonly _tag: "place" | "identity" | "describe" }
  | { readonly _tag: "create"; readonly table: string }
  | {
      readonly _tag: "insert"
      readonly table: string
      readonly id: string
      readonly applied: number
      readonly at: (now: number) => number
      readonly fingerprint?: string | undefined
      readonly result?: string | undefined
      /** A COMMIT follows in the same text. */
      readonly commits?: boolean
    }
  | { readonly _tag: "store"; readonly table: string; readonly id: string; readonly result: string | undefined }
  | { readonly _tag: "read"; readonly table: string; readonly ids: ReadonlyArray<string> }
  | { readonly _tag: "expired"; readonly table: string; readonly keep: number; readonly count: number }
  | { readonly _tag: "advanceHorizon"; readonly table: string; readonly time: number }
  | { readonly _tag: "remove"; readonly table: string; readonly ids: ReadonlyArray<string>; readonly time: number }

const parts = {
  TABLE_NAME: "(`(?:[^`]|``)+`\\.`(?:[^`]|``)+`)",
  BYTES: "(?:x'([0-9a-f]*)'|NULL)",
  NOW: "TIMESTAMPDIFF.+? DIV 1000",
  IDS: "([x'0-9a-f, ]+)",
  NUMBER: "(\\d+)",
  ETC: "[^]*?"
}

/** Text that matches itself, but for the words in `parts`. */
const form = (text: string): RegExp => {
  const escaped = text.replace(/[()+*]/g, "\\$&")
  return new RegExp(`^${escaped.replace(/\b[A-Z_]+\b/g, (word) => parts[word as keyof typeof parts] ?? word)}$`)
}

const idsIn = (list = ""): ReadonlyArray<string> => list.split(", ").map((id) => id.slice(2, -1))

type Reader = (table: string, captured: ReadonlyArray<string | undefined>) => LedgerOperation

const record =
  (commits: boolean): Reader =>
  (table, [id = "", time]) => ({
    _tag: "insert",
    table,
    id,
    applied: 1,
    at: () => Number(time),
    commits
  })

const recordText = "INSERT INTO TABLE_NAME (id, applied, at) VALUES (BYTES, 1, NUMBER)"

const grammar: ReadonlyArray<readonly [RegExp, Reader]> = [
  [form(`${recordText}; COMMIT`), record(true)],
  [form(recordText), record(false)],
  [
    form("CREATE TABLE IF NOT EXISTS TABLE_NAME ETC 'effect-fanout ledger, format 1'"),
    (table) => ({ _tag: "create", table })
  ],
  [
    form("INSERT INTO TABLE_NAME (id, applied, at, result) VALUES (BYTES, 0, 0, BYTES)"),
    (table, [id = "", result]) => ({ _tag: "insert", table, id, applied: 0, at: () => 0, result })
  ],
  [
    form("INSERT INTO TABLE_NAME (id, applied, at) VALUES (BYTES, 0, NOW + NUMBER)"),
    (table, [id = "", ahead]) => ({ _tag: "insert", table, id, applied: 0, at: (now) => now + Number(ahead) })
  ],
  [
    form("INSERT INTO TABLE_NAME (id, applied, at, fingerprint) VALUES (BYTES, 0, NOW, BYTES)"),
    (table, [id = "", fingerprint]) => ({ _tag: "insert", table, id, applied: 0, at: (now) => now, fingerprint })
  ],
  [
    form("UPDATE TABLE_NAME SET applied = 1, at = NOW, result = BYTES WHERE id = BYTES"),
    (table, [result, id = ""]) => ({ _tag: "store", table, id, result })
  ],
  [
    form("SELECT LOWER(HEX(id)), ETC FROM TABLE_NAME FORCE INDEX (PRIMARY) WHERE id IN (IDS) ETC LOCK IN SHARE MODE"),
    (table, [ids]) => ({ _tag: "read", table, ids: idsIn(ids) })
  ],
  [
    form(`${unguarded("SELECT")} ETC FROM TABLE_NAME WHERE at < NOW - NUMBER ETC LIMIT NUMBER`),
    (table, [keep, count]) => ({ _tag: "expired", table, keep: Number(keep), count: Number(count) })
  ],
  [
    form("UPDATE TABLE_NAME SET at = GREATEST(at, NUMBER) WHERE id = BYTES"),
    (table, [time]) => ({ _tag: "advanceHorizon", table, time: Number(time) })
  ],
  [
    form(`${unguarded("DELETE")} TABLE_NAME FROM ETC FORCE INDEX (PRIMARY) WHERE id IN (IDS) AND at <= NUMBER`),
    (table, [ids, time]) => ({ _tag: "remove", table, ids: idsIn(ids), time: Number(time) })
  ]
]

export const ledgerOperationOf = (sql: string): LedgerOperation | undefined => {
  for (const _tag of ["place", "identity", "describe"] as const) if (sql === statements[_tag]) return { _tag }
  for (const [pattern, read] of grammar) {
    const [, table, ...captured] = pattern.exec(sql) ?? []
    if (table !== undefined) return read(table, captured)
  }
  return undefined
}

export const changesLedger = ({ _tag }: LedgerOperation): boolean =>
  _tag === "create" || _tag === "insert" || _tag === "store" || _tag === "advanceHorizon" || _tag === "remove"

export const endsInCommit = (operation: LedgerOperation | undefined): boolean =>
  operation?._tag === "insert" && operation.commits === true
