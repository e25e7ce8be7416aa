import { createPool } from "mariadb"
import { fromPeer } from "../dist/ordinary/peer.js"

export const connect = async (url, connectionLimit) => {
  const { hostname, password, pathname, port, username } = new URL(url)
  const pool = createPool({
    host: hostname,
    port: Number(port),
    user: decodeURIComponent(username),
    password: decodeURIComponent(password),
    database: pathname.slice(1),
    allowPublicKeyRetrieval: true,
    connectionLimit,
    noControlAfterUse: true
  })
  return fromPeer({
    pool,
    rowsOf: (rows) => rows,
    stream: (connection, { text, values }) => connection.queryStream(text, values)
  })
}
