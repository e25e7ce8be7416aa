/** An item's place in a queue. */
export interface Linked<T extends Linked<T>> {
  queue: LinkedQueue<T> | undefined
  previous: T | undefined
  next: T | undefined
}

/** A first-in, first-out queue that any item can leave in constant time. Effect's `MutableList` has only ends. */
export class LinkedQueue<T extends Linked<T>> {
  first: T | undefined
  last: T | undefined
  length = 0

  /** A copy, which can be walked while items come and go. */
  toArray(): Array<T> {
    const items: Array<T> = []
    for (let item = this.first; item !== undefined; item = item.next) items.push(item)
    return items
  }

  push(item: T): void {
    item.queue = this
    item.previous = this.last
    if (this.last === undefined) this.first = item
    else this.last.next = item
    this.last = item
    this.length++
  }

  unshift(item: T): void {
    item.queue = this
    item.next = this.first
    if (this.first === undefined) this.last = item
    else this.first.previous = item
    this.first = item
    this.length++
  }

  remove(item: T): void {
    const { next, previous } = item
    if (previous === undefined) this.first = next
    else previous.next = next
    if (next === undefined) this.last = previous
    else next.previous = previous
    item.queue = item.previous = item.next = undefined
    this.length--
  }
}
