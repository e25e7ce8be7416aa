import type * as Driver from "../driver/driver.js"
import type { Judged } from "../outcome/verdict.js"
import type { WriteRecord } from "../outcome/writeRecord.js"
import type { Policy } from "../runtime/settings.js"
import type { Target } from "../routing/target.js"

/** All that is needed to run a statement. */
export interface Spec extends Judged {
  readonly target: Target
  readonly request: Driver.Request
  /** Unset when the statement names no clean-up of its own. */
  readonly policy: Policy | undefined
  /** Set for a read that may share a round trip with others. */
  readonly sharing?: "ifShort" | "declaredShort" | undefined
  /** The library sends it for itself, so it is no part of the caller's work. */
  readonly own?: boolean
  /** As in `Borrower`. */
  readonly leads?: boolean
  /** For a COMMIT: the record of its transaction, which settles it. */
  readonly commits?: WriteRecord | undefined
}
