// mysql2 bounds its cache of prepared statements by their number. This bounds what the large ones cost the server.
import type { Command, Connection, PreparedStatement } from "./mysql2.js"

/** The server's memory for a statement, roughly. MySQL 8.4 takes 700 bytes for each value of an IN list. */
const costOf = ({ parameterCount, query }: PreparedStatement): number => 16 * query.length + 700 * parameterCount

/** Up to this cost, the limit on their number is bound enough. */
const small = 32 * 1024
const roomForLarge = 8 * 2 ** 20

export const boundBySize = ({ _statements: cache }: Connection): void => {
  const { set } = cache
  cache.set = (key, statement) => {
    let room = roomForLarge - costOf(statement)
    // The new one is kept whatever its size, since it is about to run.
    for (const [other, held] of costOf(statement) > small ? Array.from(cache.entries()) : []) {
      if (costOf(held) > small && (room -= costOf(held)) < 0) cache.delete(other)
    }
    set.call(cache, key, statement)
  }
}

export const closeOldest = ({ _statements: cache }: Connection): void => cache.evict(1)

/** Whether an execution got past its prepare. */
export const wasPrepared = (command: Command | undefined): boolean => command?.statement !== undefined
