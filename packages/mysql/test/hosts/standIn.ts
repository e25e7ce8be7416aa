// Stands in for a host that cannot run here. It relays to a real server, and does what that host's manual says.
import { Effect, Redacted } from "effect"
import { connect, createServer, type Socket } from "node:net"
import { host, listenAnywhere } from "../../src/testing/internal/port.js"
import { makeReader } from "../../src/testing/internal/proxy/protocol.js"

export interface Behaviour {
  /** The version in its greeting. */
  readonly version?: string
  /** It makes up the id in its greeting, and may move a client to another server connection unless a lock pins it. */
  readonly shares?: boolean
  /** Statements that it answers by itself, each with the number of its error. */
  readonly refuses?: ReadonlyArray<readonly [RegExp, number]>
  /** Its error for a prepare, if it takes none. */
  readonly refusesPrepare?: number
}

interface Client {
  readonly socket: Socket
  server: Socket
  pinned: boolean
}

const prepareCommand = 0x16

export const packet = (sequence: number, ...parts: ReadonlyArray<Buffer | string>): Buffer => {
  const bytes = Buffer.concat([Buffer.of(0, 0, 0, sequence), ...parts.map((part) => Buffer.from(part))])
  bytes.writeUIntLE(bytes.length - 4, 0, 3)
  return bytes
}

const refusal = (errno: number) => packet(1, Buffer.of(0xff, errno & 0xff, errno >> 8), "#HY000The host refuses this.")

const greet = (greeting: Buffer, { shares, version }: Behaviour, id: number): Buffer => {
  const end = greeting.indexOf(0, 5)
  const rest = Buffer.from(greeting.subarray(end))
  if (shares) rest.writeUInt32LE(id, 1)
  return packet(0, Buffer.of(10), version ?? greeting.subarray(5, end), rest)
}

export const standIn = (url: Redacted.Redacted<string>, behaviour: Behaviour) =>
  Effect.gen(function* () {
    const address = new URL(Redacted.value(url))
    const target = { host: address.hostname, port: Number(address.port), noDelay: true }
    const clients = new Set<Client>()
    const statements: Array<string> = []
    const clientOf = (server: Socket) => [...clients].find((client) => client.server === server)
    let lastId = 3_000_000_000

    const listener = createServer({ noDelay: true }, (socket) => {
      const server = connect(target)
      const client = { socket, server, pinned: false }
      const reader = makeReader()
      clients.add(client)
      server.once("data", (greeting) => {
        socket.write(greet(greeting, behaviour, ++lastId))
        server.on("data", (chunk) => clientOf(server)?.socket.write(chunk))
      })
      socket.on("data", (chunk) => {
        for (const { bytes, sql = "" } of reader.fromClient(chunk)) {
          const prepares = bytes[3] === 0 && bytes[4] === prepareCommand
          const errno = prepares ? behaviour.refusesPrepare : behaviour.refuses?.find(([text]) => text.test(sql))?.[1]
          if (sql !== "") statements.push(sql)
          if (errno !== undefined) socket.write(refusal(errno))
          else client.server.write(bytes)
          client.pinned ||= errno === undefined && sql.includes("GET_LOCK")
        }
      })
      server.on("error", () => {}).on("close", () => clientOf(server)?.socket.destroySoon())
      socket
        .on("error", () => {})
        .on("close", () => {
          clients.delete(client)
          client.server.destroySoon()
        })
    })
    const port = yield* Effect.acquireRelease(listenAnywhere(listener), () =>
      Effect.sync(() => {
        listener.close()
        for (const { socket } of clients) socket.destroy()
      })
    )
    address.host = `${host}:${port}`

    return {
      url: Redacted.make(address.href),
      /** Every statement that was sent to it as text. */
      statements,
      /** Moves each client that is not pinned to another's server connection. All must be idle. */
      shuffle: Effect.sync(() => {
        const free = [...clients].filter(({ pinned }) => !pinned)
        const servers = free.map(({ server }) => server)
        free.forEach((client, index) => (client.server = servers[(index + 1) % free.length]))
      })
    }
  })
