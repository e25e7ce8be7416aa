/**
 * What happens to a statement that is still running when its scope closes. Clean-up runs in the background, so it never
 * makes an interrupted caller late. Without a budget of its own, a policy has the database's `cleanupBudget`.
 */
import type { Duration } from "effect"

/** A clean-up policy. */
export interface Cleanup {
  readonly _tag: "cancel" | "drain" | "close"
  readonly budget: Duration.DurationInput | undefined
}

/** The default: sends KILL QUERY, reads the answer, and keeps the connection. Closes it if the budget runs out. */
export const cancel = (budget?: Duration.DurationInput): Cleanup => ({ _tag: "cancel", budget })

/** Lets the statement finish, reads the answer, and keeps the connection. Closes it if the budget runs out. */
export const drain = (budget?: Duration.DurationInput): Cleanup => ({ _tag: "drain", budget })

/** Closes the connection at once. That alone would not stop the server, so it also sends KILL CONNECTION. */
export const close = (): Cleanup => ({ _tag: "close", budget: undefined })
