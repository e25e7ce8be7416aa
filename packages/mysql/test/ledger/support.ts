import { Effect } from "effect"
import { shop } from "../support/shop.js"

/** The text that commits a transaction with a ledger row. */
export const commit = /; COMMIT$/

/** A shop with a ledger whose table exists, and with its counts of rows by kind. */
export const ledgerShop = (config = {}) =>
  Effect.gen(function* () {
    const made = yield* shop({ ledger: true, ...config })
    yield* made.db.transaction(Effect.void)
    const count = (where) => Effect.map(made.column(`SELECT COUNT(*) FROM fanout_ledger WHERE ${where}`), ([n]) => n)
    return {
      ...made,
      records: count("id LIKE 't%' AND applied"),
      fences: count("id LIKE 't%' AND NOT applied"),
      keys: count("id LIKE 'k%'")
    }
  })
