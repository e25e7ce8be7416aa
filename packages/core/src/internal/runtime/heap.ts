export interface Placed {
  /** Its place in the heap, or -1. */
  index: number
}

/** A binary heap that any item can leave. Effect has only immutable sorted collections, which allocate at each change. */
export class Heap<T extends Placed> {
  private readonly items: Array<T> = []

  constructor(private readonly before: (a: T, b: T) => boolean) {}

  get first(): T | undefined {
    return this.items[0]
  }

  add(item: T): void {
    this.sift(item, this.items.push(item) - 1)
  }

  remove(item: T): void {
    if (item.index < 0) return
    const last = this.items.pop() as T
    if (last !== item) this.sift(last, item.index)
    item.index = -1
  }

  /** Moves the hole at `index` up or down to where `item` belongs. */
  private sift(item: T, index: number): void {
    const { before, items } = this
    for (let parent; index > 0 && before(item, (parent = items[(index - 1) >> 1] as T));) {
      const hole = index
      index = parent.index
      items[(parent.index = hole)] = parent
    }
    for (;;) {
      const left = items[2 * index + 1]
      const right = items[2 * index + 2]
      const child = left !== undefined && right !== undefined && before(right, left) ? right : left
      if (child === undefined || !before(child, item)) break
      const hole = index
      index = child.index
      items[(child.index = hole)] = child
    }
    items[(item.index = index)] = item
  }
}
