import type { Connection } from "mysql2"
import { createPool, type PoolConnection } from "mysql2/promise"
import type { Connect, Rows } from "./client.js"
import { fromPeer } from "./peer.js"

export const connect: Connect = async (uri, connectionLimit) =>
  fromPeer<PoolConnection>({
    pool: createPool({ uri, connectionLimit }),
    rowsOf: ([rows]: [Rows]) => rows,
    stream: ({ connection }, { text, values }) => (connection as unknown as Connection).execute(text, values).stream()
  })
