import { Data, Effect } from "effect"

/** A throwaway server could not be had. The message says why, with the end of the server's log if it wrote one. */
export class LocalServerError extends Data.TaggedError("LocalServerError")<{
  readonly reason: "invalid" | "binary-missing" | "start-failed"
  readonly message: string
}> {}

export const startFailed = (message: string): LocalServerError =>
  new LocalServerError({ reason: "start-failed", message })

/** File work cannot be stopped half way, so it is waited for: it must not outlive the folder that it writes to. */
export const attempt = <A>(what: string, work: () => Promise<A>): Effect.Effect<A, LocalServerError> =>
  Effect.uninterruptible(
    Effect.tryPromise({ try: work, catch: (error) => startFailed(`Could not ${what}: ${(error as Error).message}`) })
  )
