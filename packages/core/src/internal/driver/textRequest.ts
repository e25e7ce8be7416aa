import { factsOf } from "../sql/facts.js"
import type { Request } from "./driver.js"

/** A statement of the library's own, which binds no values. */
export const textRequest = (sql: string, rowsAsArray = false): Request => ({
  sql,
  facts: factsOf(sql),
  params: [],
  prepared: false,
  rowsAsArray,
  maxRows: Infinity
})
