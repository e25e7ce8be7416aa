import type { Flow, Reply, Request } from "../../internal/driver/driver.js"

/** Where the rows of one statement go, at the client. */
export interface Inbox {
  readonly take: (rows: ReadonlyArray<object>, more: () => void) => void
  /** The reply as the caller gets it. */
  readonly complete: (reply: Reply) => Reply
}

const shape = (request: Request, row: object): unknown => (request.rowsAsArray ? Object.values(row) : row)

/** Keeps the rows for the reply, up to the request's cap. */
export const buffered = (request: Request, overflow: () => void): Inbox => {
  let kept: Array<unknown> | undefined = []
  return {
    take: (rows, more) => {
      for (const row of rows) kept?.push(shape(request, row))
      if (kept !== undefined && kept.length > request.maxRows) {
        kept = undefined
        overflow()
      }
      more()
    },
    complete: (reply) => (reply._tag === "Result" && Array.isArray(reply.raw) ? { ...reply, raw: kept ?? [] } : reply)
  }
}

/** Hands over each row. A pause lets the batch under way through, and then holds the server up. */
export const streamed = (request: Request, emit: (row: unknown) => void): Inbox & { readonly flow: Flow } => {
  let paused = false
  let waiting: (() => void) | undefined
  return {
    take: (rows, more) => {
      for (const row of rows) emit(shape(request, row))
      if (paused) waiting = more
      else more()
    },
    complete: (reply) => reply,
    flow: {
      pause: () => void (paused = true),
      resume: () => {
        const more = waiting
        paused = false
        waiting = undefined
        more?.()
      }
    }
  }
}
