import type { Entry, Event } from "./record.js"
import { type Faults, Rules } from "./script.js"
import { Thread } from "./thread.js"
import type { Timeline } from "./timeline.js"

/** What all connections share: the script, the faults, the log, and the network between server and clients. */
export class Server {
  readonly rules = new Rules()
  readonly log: Array<Event> = []
  readonly threads = new Set<Thread>()
  /** Connects and KILLs on their way, each with what a crash does to it. */
  readonly onCrash = new Set<() => void>()
  faults: Faults = {}
  state: "up" | "down" | "closed" = "up"
  private held: Array<() => void> | undefined
  private connections = 0
  private threadIds = 0

  constructor(
    readonly time: Timeline,
    readonly schema: string | undefined
  ) {}

  /** The common fields of the entry that is added to the log next. */
  entry(connection: number): Entry {
    return { id: this.log.length, at: this.time.now(), connection }
  }

  accept(tellClient: () => void): Thread {
    const thread = new Thread(this, ++this.connections, ++this.threadIds, tellClient)
    this.threads.add(thread)
    return thread
  }

  toServer(message: () => void): void {
    if (this.held === undefined) message()
    else this.held.push(message)
  }

  /** Messages keep their order, and none arrives inside the client's own call. */
  toClient(message: () => void): void {
    if (this.held === undefined) this.time.soon(message)
    else this.held.push(() => this.toClient(message))
  }

  silence(): void {
    this.held ??= []
  }

  crash(): void {
    if (this.state === "up") this.state = "down"
    this.threadIds = 0
    for (const thread of this.threads) thread.crash()
    for (const abandon of this.onCrash) abandon()
  }

  start(): void {
    if (this.state === "down") this.state = "up"
  }

  heal(): void {
    const held = this.held ?? []
    this.held = undefined
    this.faults = {}
    this.start()
    for (const message of held) message()
  }

  close(): void {
    this.state = "closed"
    this.crash()
    this.heal()
    this.time.stop()
  }
}
