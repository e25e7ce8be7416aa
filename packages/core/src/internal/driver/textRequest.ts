import { factsOf, uncachedFactsOf } from "../sql/facts.js"
import type { Request } from "./driver.js"

/** A statement of the library's own, which binds no values. One that holds an id is `unique`. */
export const textRequest = (sql: string, unique = false): Request => ({
  sql,
  facts: unique ? uncachedFactsOf(sql) : factsOf(sql),
  params: [],
  prepared: false,
  rowsAsArray: false,
  maxRows: Infinity
})
