// Users store cursors, positions and transaction ids, so neither hash may ever change, as Effect's `Hash` may.

/** 64-bit FNV-1a over UTF-16 units, in hex. */
export const checksum = (text: string): string => {
  let hash = 0xcbf29ce484222325n
  for (let index = 0; index < text.length; index++) {
    hash = BigInt.asUintN(64, (hash ^ BigInt(text.charCodeAt(index))) * 0x100000001b3n)
  }
  return hash.toString(16).padStart(16, "0")
}

/** The hash that cursors hold: two 32-bit multiplicative hashes, in hex. */
export const digest = (text: string): string => {
  let a = 0x811c9dc5
  let b = text.length
  for (let at = 0; at < text.length; at++) {
    a = Math.imul(a ^ text.charCodeAt(at), 0x01000193)
    b = Math.imul(b ^ (b >>> 15) ^ text.charCodeAt(at), 0x5bd1e995)
  }
  return [a, b].map((half) => (half >>> 0).toString(16).padStart(8, "0")).join("")
}

const shortChecksum = (text: string): string => checksum(text).slice(8)

/** Ends a text with a dot and its hash. That shows damage, and is no signature. */
export const sealed = (text: string, hash = shortChecksum): string => `${text}.${hash(text)}`

export const isSealed = (text: string, hash = shortChecksum): boolean =>
  sealed(text.slice(0, Math.max(0, text.lastIndexOf("."))), hash) === text
