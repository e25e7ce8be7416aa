import type { Claim } from "./claim.js"

/** A first-in, first-out line that any claim can leave in constant time. */
export class Line {
  first: Claim | undefined
  length = 0
  private last: Claim | undefined

  push(claim: Claim): void {
    claim.line = this
    claim.previous = this.last
    if (this.last === undefined) this.first = claim
    else this.last.next = claim
    this.last = claim
    this.length++
  }

  remove(claim: Claim): void {
    const { next, previous } = claim
    if (previous === undefined) this.first = next
    else previous.next = next
    if (next === undefined) this.last = previous
    else next.previous = previous
    claim.line = claim.previous = claim.next = undefined
    this.length--
  }
}
