// Cases of the deadline tree that no public call can bring about at will.
import { Fanout } from "@effect-fanout/core"
import { expect, it } from "@effect/vitest"
import { Effect, Exit } from "effect"
import type { Caller } from "../src/internal/deadline/caller.js"
import { DeadlineNode } from "../src/internal/deadline/deadlineNode.js"
import { Inline } from "../src/internal/deadline/inline.js"

type Done = (exit: Exit.Exit<never, string>) => void

/** A branch without a fiber, as a statement is. */
class Scripted extends Inline<never, string> {
  abandoned = 0

  constructor(private readonly onStart: (done: Done) => void) {
    super()
  }

  commit() {
    return Effect.never
  }

  start(_: Caller, done: Done) {
    this.onStart(done)
    return { abandon: () => void this.abandoned++ }
  }
}

it.effect("a branch whose start makes a sibling fail is abandoned, and none starts after it", () =>
  Effect.gen(function* () {
    let failFirst: Done
    const first = new Scripted((done) => (failFirst = done))
    const second = new Scripted(() => failFirst(Exit.fail("refused")))
    const third = new Scripted(() => expect.unreachable())
    expect(yield* Effect.flip(Fanout.all([first, second, third]))).toBe("refused")
    expect([first.abandoned, second.abandoned, third.abandoned]).toEqual([0, 1, 0])
  })
)

it("a chain of daemons keeps none of the deadlines that have ended", () => {
  const open = new DeadlineNode(undefined, "deadline", 1n, false)
  let node = open
  for (let generation = 0; generation < 3; generation++) {
    node = new DeadlineNode(node, "deadline", 1n, false)
    expect(node.parent).toBe(open)
    node.advance("Closed")
  }
})
