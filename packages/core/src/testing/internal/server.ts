import type { CancelMode, Flavor, GtidRange } from "../../internal/driver/driver.js"
import type { Extension } from "./extension.js"
import { LedgerTables } from "./ledger.js"
import type { Entry, Event, Statement } from "./record.js"
import { type Faults, Rules } from "./script.js"
import { shardRows } from "./shardRows.js"
import type { Shared } from "./shared.js"
import { Thread } from "./thread.js"
import type { Timeline } from "./timeline.js"

/** What a server is, for as long as it lives. */
export interface Traits {
  readonly schema: string | undefined
  readonly flavor: Flavor | undefined
  readonly cancelMode: CancelMode
  readonly multipleStatements: boolean
}

/** What all connections share: the script, the faults, the log, and the network between server and clients. */
export class Server implements Shared {
  readonly rules = new Rules()
  readonly log: Array<Event> = []
  readonly threads = new Set<Thread>()
  /** Connects and KILLs on their way, each with what a crash does to it. */
  readonly onCrash = new Set<() => void>()
  readonly extensions: Array<Extension> = [shardRows]
  readonly schema: string | undefined
  faults: Faults = {}
  /** Servers that hold the same data share one. */
  ledger = new LedgerTables()
  /** Tells it from the other members of a cluster. */
  name = "fake"
  /** Its role, which `heal` leaves as it is. */
  replica = false
  /** Counts the switchovers. A thread of an earlier term is on a server that takes no writes. */
  term = 0
  state: "up" | "down" | "closed" = "up"
  private held: Array<() => void> | undefined
  private readonly cutUnnoticed = new Map<number, Thread>()
  private connections = 0
  private threadIds = 0

  constructor(
    readonly time: Timeline,
    readonly traits: Traits
  ) {
    this.schema = traits.schema
  }

  get readOnly(): boolean {
    return this.replica || this.faults.readOnly === true
  }

  /** Gives the GTIDs of a commit, if an extension numbers them. */
  committed(writes: ReadonlyArray<Statement>): ReadonlyArray<GtidRange> | undefined {
    const gtids = this.extensions.flatMap((extension) => extension.committed?.(writes) ?? [])
    return gtids.length === 0 ? undefined : gtids
  }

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

  cut(connection: number | undefined, unnoticed: boolean): void {
    if (connection !== undefined && !unnoticed) this.cutUnnoticed.get(connection)?.hangUp(true)
    for (const thread of [...this.threads]) {
      if (!thread.open || (connection ?? thread.id) !== thread.id) continue
      if (unnoticed) this.cutUnnoticed.set(thread.id, thread)
      thread.hangUp(!unnoticed)
    }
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

export const ServerKey: unique symbol = Symbol.for("@effect-fanout/core/FakeServer/Server")

/** The state behind a `FakeServer`. */
export const serverOf = (fake: object): Server => (fake as { readonly [ServerKey]: Server })[ServerKey]
