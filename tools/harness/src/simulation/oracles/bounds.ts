// P10. What can only be seen as it happens, such as the time that a shutdown takes, is checked in play.ts.
import type { Evidence } from "../evidence.js"

/** A stream pauses the server at 512 rows, and a few more are on their way by then. */
const largestChunk = 512 + 32

export const allIsBounded = ({ closedAt, journal, logs, open, scenario }: Evidence): void => {
  journal.expect("P10", open === 0, `${open} connections outlived the shutdown`)
  logs.forEach((log, server) => {
    const late = log.find(({ at }) => at > (closedAt[server] ?? Infinity))
    journal.expect("P10", late === undefined, `entry ${late?.id} was sent after the shutdown`)

    // A connection is the pool's at least from its connect to the last thing that is sent on it.
    const uses = log.filter((event) => event.connection !== 0 && event._tag !== "Kill")
    const last = new Map(uses.map(({ connection, id }) => [connection, id]))
    const held = new Set<number>()
    for (const { connection, id } of uses) {
      held.add(connection)
      journal.expect("P10", held.size <= scenario.pool.maxConnections, `the pool held ${held.size} connections`)
      if (last.get(connection) === id) held.delete(connection)
    }
  })
  for (const { id, stream } of journal.calls.values()) {
    const buffered = stream?.largestChunk ?? 0
    journal.expect("P10", buffered <= largestChunk, `stream ${id} buffered ${buffered} rows`)
  }
}
