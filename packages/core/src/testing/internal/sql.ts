import { changesLedger, endsInCommit, type LedgerOperation } from "./ledgerSql.js"

/** As much as the fake understands of a statement. It runs transaction control and USE without a script. */
export type Meaning =
  | { readonly kind: "read"; readonly rows: boolean }
  | { readonly kind: "write" | "ddl" | "commit" | "rollback" }
  | { readonly kind: "ledger"; readonly changes: boolean }
  | { readonly kind: "begin"; readonly readOnly: boolean }
  | { readonly kind: "autocommit"; readonly on: boolean }
  | { readonly kind: "savepoint" | "rollbackTo" | "release" | "isolation" | "use"; readonly name: string }

const named = (kind: "savepoint" | "rollbackTo" | "release" | "isolation" | "use") => (name: string) => ({ kind, name })

const grammar: ReadonlyArray<readonly [RegExp, (captured: string) => Meaning]> = [
  [/^(?:\(|(?:SELECT|WITH|SHOW|EXPLAIN|DESCRIBE)\b)/i, () => ({ kind: "read", rows: true })],
  [/^(?:BEGIN|START\s+TRANSACTION)\b(.*)/is, (mode) => ({ kind: "begin", readOnly: /READ\s+ONLY/i.test(mode) })],
  [/^COMMIT\b/i, () => ({ kind: "commit" })],
  [/^ROLLBACK\s+TO\s+(?:SAVEPOINT\s+)?`?(\w+)/i, named("rollbackTo")],
  [/^ROLLBACK\b/i, () => ({ kind: "rollback" })],
  [/^SAVEPOINT\s+`?(\w+)/i, named("savepoint")],
  [/^RELEASE\s+SAVEPOINT\s+`?(\w+)/i, named("release")],
  [/^SET\s+TRANSACTION\s+ISOLATION\s+LEVEL\s+([\w ]+)/i, named("isolation")],
  [/^SET\s+(?:SESSION\s+|@@)?autocommit\s*=\s*(\w+)/i, (to) => ({ kind: "autocommit", on: /^(1|on|true)$/i.test(to) })],
  [/^(?:SET|DO)\b/i, () => ({ kind: "read", rows: false })],
  [/^USE\s+`?([^`;]+)/i, named("use")],
  [/^(?:CREATE|ALTER|DROP|RENAME|TRUNCATE|LOCK)\b(?![^(]*\bTEMPORARY\b)/i, () => ({ kind: "ddl" })]
]

export const meaningOf = (sql: string): Meaning => {
  const text = sql.replace(/^(?:\s|\/\*.*?\*\/|(?:-- |#)[^\n]*)+/s, "")
  for (const [pattern, meaning] of grammar) {
    const match = pattern.exec(text)
    if (match !== null) return meaning(match[1] ?? "")
  }
  return { kind: "write" }
}

export const meaningInLedger = (operation: LedgerOperation): Meaning =>
  endsInCommit(operation) ? { kind: "commit" } : { kind: "ledger", changes: changesLedger(operation) }

export const writes = ({ kind }: Meaning): boolean => kind === "write" || kind === "ddl"

export const locksRows = (sql: string): boolean => /\bFOR\s+UPDATE\b/i.test(sql)

export const needsScript = (meaning: Meaning): boolean => meaning.kind === "read" || writes(meaning)
