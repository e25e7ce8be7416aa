import type { Request, Sighting } from "../../internal/driver/driver.js"
import { Execution, type Receiver, type Runner } from "./execution.js"
import type { Connection, Live, Statement } from "./record.js"
import { Session } from "./session.js"
import type { Shared } from "./shared.js"

/** The server's end of a connection. It outlives its socket for as long as its statement runs. */
export class Thread implements Runner {
  readonly session: Session
  /** Whether the server holds its socket open. */
  open = true
  readonly term: number
  private execution: Execution | undefined
  /** Statements of the same round trip, which wait for their turn. */
  private readonly backlog: Array<Execution> = []
  private readonly openedAt: number

  constructor(
    readonly server: Shared,
    readonly id: number,
    readonly threadId: number,
    private readonly tellClient: () => void
  ) {
    this.session = new Session(server)
    this.term = server.term
    this.openedAt = server.time.now()
  }

  get readOnly(): boolean {
    return this.server.readOnly || this.term !== this.server.term
  }

  get busy(): boolean {
    return this.execution?.statement.status === "running"
  }

  get sighting(): Sighting | undefined {
    return this.execution?.sighting
  }

  run(statement: Live<Statement>, request: Request, receiver: Receiver): void {
    this.backlog.push(new Execution(this, statement, request, receiver))
    this.advance()
  }

  /** Starts the next statement, unless one is running. */
  advance(): void {
    if (this.execution !== undefined) return
    do this.execution = this.backlog.shift()
    while (this.execution?.statement.status === "skipped")
    this.execution?.start()
  }

  /** Its statement has ended. After one that succeeded, the rest of its text runs even if the socket has closed. */
  idle(succeeded = false): void {
    this.execution = undefined
    if (this.open) return
    if (succeeded && this.backlog.length > 0) return this.advance()
    this.dropBacklog()
    this.session.end("no")
    this.server.threads.delete(this)
  }

  /** The socket is gone. A client that is not told finds out when it next sends. */
  hangUp(tell: boolean): void {
    if (tell) this.tellClient()
    this.open = false
    if (this.execution === undefined) this.idle()
    else this.execution.socketClosed()
  }

  /** Gives the id of the statement that the KILL struck. */
  kill(target: "query" | "connection"): number | undefined {
    const { execution } = this
    if (target === "query") return execution?.killQuery() === true ? execution.statement.id : undefined
    const struck = this.busy ? execution?.statement.id : undefined
    this.dropBacklog()
    execution?.killConnection()
    this.hangUp(true)
    return struck
  }

  crash(): void {
    this.dropBacklog()
    this.execution?.abort("dropped")
    this.hangUp(true)
  }

  describe(): Connection {
    const { id, openedAt, threadId } = this
    const { autocommit, inTransaction, schema, variables } = this.session
    return { id, threadId, openedAt, schema, inTransaction, autocommit, session: new Map(variables) }
  }

  private dropBacklog() {
    for (const { statement } of this.backlog.splice(0)) if (statement.status === "sent") statement.status = "dropped"
  }
}
