// The server closes the connection on a statement over its max_allowed_packet, often before its error can be read.
// Refusing it here keeps the connection, and proves that the statement did not run.
import type { Connection } from "./mysql2.js"

const executeCommand = 0x17
const header = 4
const queryAttributes = 1 << 27

const tooLarge = (bytes: number, limit: number): Error =>
  Object.assign(new Error(`The statement takes ${bytes} bytes, and the server's max_allowed_packet is ${limit}.`), {
    code: "ER_NET_PACKET_TOO_LARGE",
    errno: 1153,
    sqlState: "08S01"
  })

/** The error for a text that cannot fit in a packet. */
export const oversized = (
  connection: Connection,
  sql: string,
  toPrepare: boolean,
  limit: number
): Error | undefined => {
  if (sql.length * 3 + 3 < limit) return undefined
  const { clientEncoding, serverCapabilityFlags } = connection
  // The command takes one byte. In a query to MySQL, an empty list of attributes takes two more.
  const lead = !toPrepare && (serverCapabilityFlags & queryAttributes) !== 0 ? 3 : 1
  const bytes = lead + (clientEncoding === "utf8" ? Buffer.byteLength(sql) : sql.length)
  return bytes >= limit ? tooLarge(bytes, limit) : undefined
}

/** Checks bound values once mysql2 has encoded them. It reports what is thrown here as that command's error. */
export const checkExecutions = (connection: Connection, limit: number): void => {
  const { writePacket } = connection
  connection.writePacket = (packet) => {
    const bytes = packet.length() - header
    // A piece of a LOAD DATA LOCAL file can begin with any byte, but it is never the first packet of a command.
    if (bytes >= limit && packet.buffer[header] === executeCommand && Reflect.get(connection, "sequenceId") === 0) {
      throw tooLarge(bytes, limit)
    }
    writePacket.call(connection, packet)
  }
}
