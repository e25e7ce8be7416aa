import type { GtidRange } from "../../internal/driver/driver.js"
import type { Extension } from "./extension.js"
import type { LedgerTables } from "./ledger.js"
import type { Statement } from "./record.js"
import type { Faults, Rules } from "./script.js"
import type { Timeline } from "./timeline.js"

/** The server as its threads, their sessions and their statements see it. */
export interface Shared {
  readonly name: string
  readonly time: Timeline
  readonly schema: string | undefined
  readonly term: number
  readonly readOnly: boolean
  readonly rules: Rules
  readonly faults: Faults
  readonly extensions: ReadonlyArray<Extension>
  readonly ledger: LedgerTables
  readonly threads: { delete(thread: object): unknown }
  committed(writes: ReadonlyArray<Statement>): ReadonlyArray<GtidRange> | undefined
}
