// Follows just enough of the MySQL protocol to tell which statement a client's packet runs, and when it has run.

export interface Packet {
  readonly bytes: Buffer
  /** The statement that this packet runs, as text or by the id that it was prepared under. */
  readonly sql?: string | undefined
  /** Sent after the client turned on TLS or compression. */
  readonly unreadable?: boolean
}

export interface Reader {
  /** The packets that these bytes complete. */
  readonly fromClient: (chunk: Buffer) => Array<Packet>
  readonly fromServer: (chunk: Buffer) => void
}

const header = 4
const command = { query: 0x03, prepare: 0x16, execute: 0x17, close: 0x19 }
const capability = { compress: 0x20, tls: 0x800 }
const moreResults = 0x08

/** The size of a length-encoded integer, by its first byte. */
const integerSize = (first = 0): number => (first < 0xfc ? 1 : first === 0xfc ? 3 : first === 0xfd ? 4 : 9)

/** Whether a reply so far holds only OK packets that announce another result, so that the text is still running. */
export const isStillRunning = (reply: Buffer): boolean => {
  for (let start = 0; start + header < reply.length;) {
    const body = start + header
    if (reply[body] !== 0) return false
    start = body + reply.readUIntLE(start, 3)
    if (start > reply.length) break
    const insertId = body + 1 + integerSize(reply[body + 1])
    const status = insertId + integerSize(reply[insertId])
    if (((reply[status] ?? 0) & moreResults) === 0) return false
  }
  return true
}

export const makeReader = (): Reader => {
  const prepared = new Map<number, string>()
  let preparing: { readonly sql: string; reply: Buffer } | undefined
  let phase: "login" | "commands" | "unreadable" = "login"
  let lastSequence = 0
  // Joined only when a packet is whole: joining on every chunk would copy a large packet hundreds of times.
  let chunks: Array<Buffer> = []
  let size = 0
  let needed = header

  const statement = (sequence: number, body: Buffer): string | undefined => {
    // A command starts at 0, but so does every 256th packet of a long upload.
    const starts = sequence === 0 && lastSequence !== 255
    lastSequence = sequence
    if (phase === "login") {
      const flags = body.length < 2 ? 0 : body.readUInt16LE()
      phase = flags & (capability.compress | capability.tls) ? "unreadable" : "commands"
    }
    if (!starts) return undefined
    // MySQL's clients put the two bytes of an empty attribute list before the text.
    if (body[0] === command.query) return body.toString("utf8", body[1] === 0 ? 3 : 1)
    if (body[0] === command.prepare) preparing = { sql: body.toString("utf8", 1), reply: Buffer.alloc(0) }
    if (body.length < 5) return undefined
    if (body[0] === command.close) prepared.delete(body.readUInt32LE(1))
    return body[0] === command.execute ? prepared.get(body.readUInt32LE(1)) : undefined
  }

  const fromClient = (chunk: Buffer) => {
    const packets: Array<Packet> = []
    chunks.push(chunk)
    size += chunk.length
    if (phase !== "unreadable" && size < needed) return packets
    let rest = Buffer.concat(chunks)
    while (phase !== "unreadable") {
      needed = header + (rest.length < header ? 0 : rest.readUIntLE(0, 3))
      if (rest.length < needed) break
      packets.push({
        bytes: rest.subarray(0, needed),
        sql: statement(rest.readUInt8(3), rest.subarray(header, needed))
      })
      rest = rest.subarray(needed)
    }
    if (phase === "unreadable" && rest.length > 0) {
      packets.push({ bytes: rest, unreadable: true })
      rest = Buffer.alloc(0)
    }
    chunks = [rest]
    size = rest.length
    return packets
  }

  const fromServer = (chunk: Buffer) => {
    if (preparing === undefined) return
    const reply = (preparing.reply = Buffer.concat([preparing.reply, chunk]))
    if (reply.length < header + 5) return
    if (reply[header] === 0) prepared.set(reply.readUInt32LE(header + 1), preparing.sql)
    preparing = undefined
  }

  return { fromClient, fromServer }
}
