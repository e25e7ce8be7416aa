// A proxy cuts connections that are idle for too long. If it has drained their server it allows no new one, and the
// working connections that are left could not be cancelled. So a kill connection is never much idler than they are.

/** A link, as its kill connection sees it. */
export interface Watcher {
  readonly key: string
  readonly thread: string
  /** Whether it has had a command since this was last asked. */
  readonly wasActive: () => boolean
}

const tickMillis = 500
/** While no link to a server is in use, its kill connection is pinged once in this many ticks. */
const idleTicks = 20

export class KeepAlive {
  private readonly watchers = new Set<Watcher>()
  private timer: NodeJS.Timeout | undefined
  private ticks = 0

  constructor(private readonly ping: (key: string) => void) {}

  threadsOf(key: string): Array<string> {
    return [...this.watchers].filter((watcher) => watcher.key === key).map(({ thread }) => thread)
  }

  isWatched(key: string): boolean {
    return this.threadsOf(key).length > 0
  }

  /** The timer follows real time, as a proxy's does, and does not keep the process alive. */
  add(watcher: Watcher): void {
    this.watchers.add(watcher)
    this.timer ??= setInterval(() => this.tick(), tickMillis).unref()
  }

  remove(watcher: Watcher): void {
    this.watchers.delete(watcher)
    if (this.watchers.size === 0) this.stop()
  }

  stop(): void {
    clearInterval(this.timer)
    this.timer = undefined
  }

  private tick(): void {
    const all = ++this.ticks % idleTicks === 0
    const due = Array.from(this.watchers).filter((watcher) => watcher.wasActive() || all)
    for (const key of new Set(due.map((watcher) => watcher.key))) this.ping(key)
  }
}
