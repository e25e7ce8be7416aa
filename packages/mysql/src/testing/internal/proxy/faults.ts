// What is wrong with the network now. Every connection of a proxy consults the same one.
import { Lexer } from "@effect-fanout/core/internal"
import { Data, Deferred, Effect, FiberId } from "effect"
import type { Gate } from "./lane.js"

/** A proxy could not be set up, or cannot see the statement that it was told to wait for. */
export class FaultProxyError extends Data.TaggedError("FaultProxyError")<{ readonly message: string }> {}

export type Action = "hold" | "holdReply" | "dropReply"

export interface Trap extends Gate {
  readonly action: Action
  readonly matches: (sql: string) => boolean
  readonly reached: Deferred.Deferred<string, FaultProxyError>
}

/** A client may join statements into one text, as ours does a BEGIN and the statement after it. */
const statementsIn = (text: string): Array<string> => {
  const ends = Lexer.tokensOf(text).filter(({ key }) => key === ";")
  return ends.length === 0
    ? []
    : [undefined, ...ends].map((before, at) => text.slice(before?.end, ends[at]?.start).trim())
}

export class Faults {
  delayMillis = 0
  silent = false
  /** Traps that have met no statement yet, oldest first. */
  private readonly armed = new Set<Trap>()
  private readonly shut = new Set<Trap>()

  arm(action: Action, pattern: string | RegExp): Trap {
    const trap: Trap = {
      action,
      // Unlike `test`, `search` keeps no position in a global expression.
      matches: (sql) => (typeof pattern === "string" ? sql.includes(pattern) : sql.search(pattern) >= 0),
      reached: Deferred.unsafeMake(FiberId.none),
      isOpen: () => !this.shut.has(trap)
    }
    this.armed.add(trap)
    this.shut.add(trap)
    return trap
  }

  /** The trap that this statement springs. Each springs once. */
  spring(sql: string): Trap | undefined {
    const trap = [...this.armed].find((trap) => trap.matches(sql) || statementsIn(sql).some(trap.matches))
    if (trap) this.armed.delete(trap)
    return trap
  }

  /** Tells whoever waits for a statement that it could pass unseen. */
  blind(): void {
    for (const trap of [...this.armed]) {
      this.lift(trap, "FaultProxy cannot match statements on a connection that uses TLS or compression.")
    }
  }

  /** Opens a trap. If it has not been reached, it now never will be. */
  lift(trap: Trap, message = "The fault was lifted before it met a matching statement."): void {
    this.armed.delete(trap)
    this.shut.delete(trap)
    Deferred.unsafeDone(trap.reached, Effect.fail(new FaultProxyError({ message })))
  }

  heal(): void {
    this.delayMillis = 0
    this.silent = false
    for (const trap of [...this.shut]) this.lift(trap)
  }
}
