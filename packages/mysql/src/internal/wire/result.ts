import type { Driver } from "@effect-fanout/core/internal"
import type { Types } from "effect"
import type { ResultSetHeader } from "mysql2"
import { trackedIn } from "../cluster/gtids.js"

/** One result of a reply: its rows, or the header that stands for none. */
export type Part = Array<unknown> | ResultSetHeader

/** A result, and the default schema and the time zone if the statement changed them. */
export interface Result extends Types.Mutable<Driver.Result> {
  readonly schema: string | undefined
  readonly timeZone: string | undefined
}

const none: ReadonlyArray<Part> = []

/** The parts of a buffered reply that can hold a header. Only `fields` tells one result's rows from several results. */
export const partsOf = (raw: unknown, fields: ReadonlyArray<unknown> | undefined): ReadonlyArray<Part> => {
  if (fields === undefined) return raw === undefined ? none : [raw as ResultSetHeader]
  return fields[0] === undefined || Array.isArray(fields[0]) ? (raw as Array<Part>) : none
}

/** Adds up the counts of several results. The insert id is the last that any of them made. */
export const summarize = (raw: unknown, parts: ReadonlyArray<Part>): Result => {
  let affectedRows = 0
  let warnings = 0
  let insertId: number | string = 0
  let schema: string | undefined
  let timeZone: string | undefined
  let gtids: ReadonlyArray<Driver.GtidRange> | undefined
  // Rows carry no GTID, though their statement may have written. Only a later GTID covers that write.
  let isCovered = true
  for (const part of parts) {
    if (Array.isArray(part)) {
      isCovered = false
      continue
    }
    // With `bigNumberStrings`, mysql2 also gives strings for counts that a number can hold.
    affectedRows += Number(part.affectedRows)
    warnings += part.warningStatus
    const id = Number(part.insertId)
    // The protocol's id is unsigned, and mysql2 reads one from 2^63 up as negative.
    if (id !== 0) insertId = id > 0 && Number.isSafeInteger(id) ? id : String(BigInt.asUintN(64, BigInt(part.insertId)))
    schema = part.stateChanges?.schema ?? schema
    timeZone = part.stateChanges?.systemVariables?.time_zone ?? timeZone
    const committed = part.stateChanges && trackedIn(part.stateChanges)
    if (committed === undefined || committed.length === 0) continue
    gtids = [...(gtids ?? []), ...committed]
    isCovered = true
  }
  if (!isCovered) gtids = undefined
  return {
    _tag: "Result",
    raw,
    affectedRows,
    insertId,
    warnings,
    usedNoIndex: false,
    effects: undefined,
    schema,
    timeZone,
    gtids
  }
}
