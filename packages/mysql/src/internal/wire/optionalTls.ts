import type { Connection } from "./mysql2.js"

const headerLength = 4
/** From the zero that ends the server's version to its capabilities: a thread id, a salt and a filler. */
const toCapabilities = 14
const offersTls = 0x800

/**
 * Turns TLS off on a new connection if the server's greeting does not offer it. mysql2 would give the handshake up, and
 * the server counts that towards `max_connect_errors`, at which it blocks the client's host.
 */
export const skipTlsUnlessOffered = ({ config, stream }: Connection): void => {
  let greeting = Buffer.alloc(0)
  const read = (chunk: Buffer) => {
    greeting = Buffer.concat([greeting, chunk])
    const versionEnd = greeting.indexOf(0, headerLength)
    if (versionEnd === -1 || greeting.length < versionEnd + toCapabilities + 2) return
    stream.off("data", read)
    if ((greeting.readUInt16LE(versionEnd + toCapabilities) & offersTls) === 0) Object.assign(config, { ssl: false })
  }
  stream.prependListener("data", read)
}
