// A pool's connections by state, and the one timer that retires the idle ones.
import type { BackgroundTasks, Cancel } from "../runtime/backgroundTasks.js"
import type { ConnectionState, PooledConnection } from "./pooledConnection.js"

export class Connections {
  /** Every connection that counts against the limit. */
  readonly all: Set<PooledConnection> = new Set()
  /** The last one in is the first one out, so that the rest can reach their idle limit. */
  readonly idle: Array<PooledConnection> = []
  opening = 0
  /** Being pinged or reset, and so free again without anyone's help. */
  preparing = 0
  held = 0
  private timer: { readonly at: number; readonly cancel: Cancel } | undefined

  constructor(
    private readonly background: BackgroundTasks,
    private readonly expire: (connection: PooledConnection, at: number) => void
  ) {}

  add(connection: PooledConnection): void {
    this.all.add(connection)
    this.background.metrics.open(1)
    this.count(connection, 1)
  }

  move(connection: PooledConnection, to: ConnectionState): void {
    if (connection.state === "Dropped") return
    this.count(connection, -1)
    connection.state = to
    this.count(connection, 1)
  }

  inState(state: ConnectionState): Array<PooledConnection> {
    return [...this.all].filter((connection) => connection.state === state)
  }

  private count(connection: PooledConnection, change: 1 | -1): void {
    const { idle } = this
    switch (connection.state) {
      case "Opening":
        this.opening += change
        return
      case "Pinging":
      case "Resetting":
        this.preparing += change
        return
      case "Switching":
      case "Lent":
        this.held += change
        return this.background.metrics.inUse(change)
      case "Idle":
        if (change > 0) {
          idle.push(connection)
          this.arm(connection.expiresAt)
        } else if (idle[idle.length - 1] === connection) idle.pop()
        else idle.splice(idle.indexOf(connection), 1)
        return
      case "Dropped":
        connection.close()
        this.all.delete(connection)
        return this.background.metrics.open(-1)
    }
  }

  private arm(at: number): void {
    if (at >= (this.timer?.at ?? Infinity)) return
    this.timer?.cancel()
    this.timer = { at, cancel: this.background.timer(at - this.background.now(), () => this.sweep(at)) }
  }

  private sweep(due: number): void {
    this.timer = undefined
    for (const connection of [...this.idle]) {
      if (connection.state === "Idle" && connection.expiresAt <= due) this.expire(connection, due)
    }
    this.arm(this.idle.reduce((least, { expiresAt }) => Math.min(least, expiresAt), Infinity))
  }
}
