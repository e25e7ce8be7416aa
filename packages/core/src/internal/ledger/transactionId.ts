// The id of a transaction, version 1. Users log and store it, so its form must never change.
import { Either, Encoding } from "effect"
import { isSealed, sealed } from "../runtime/checksum.js"
import * as Host from "../host/fibers.js"

export interface TransactionId {
  /** When it was about to commit, in milliseconds by the server's clock. */
  readonly time: number
  readonly random: string
  /** The token of its table, which replicas share and an unrelated server does not. */
  readonly lineage: string
  /** The server or the group that it ran on. */
  readonly home: string
  /** False if a statement in it may have committed, so that a missing row proves nothing. */
  readonly whole: boolean
  readonly schema: string
}

/** Web Crypto, which Node, Bun and Deno all have. Core is compiled without their types. */
declare const crypto: { randomUUID(): string }

/** Not from Effect's Random, whose seed two processes may share. It gives 122 random bits. */
export const randomHex = (): string => crypto.randomUUID().replaceAll("-", "")

const timeHex = (time: number): string => time.toString(16).padStart(12, "0")

/** The time comes first, so that new rows go at the end of the index. */
export const rowIdOf = ({ random, time }: TransactionId): string => `74${timeHex(time)}${random}`

export const formatId = ({ home, lineage, random, schema, time, whole }: TransactionId): string =>
  sealed(["t1", timeHex(time), random, lineage, home, whole ? "w" : "p", Encoding.encodeBase64Url(schema)].join("."))

const form = /^t1\.([0-9a-f]{12})\.([0-9a-f]{32})\.([0-9a-f]{16})\.([0-9a-f]{16})\.([wp])\.([\w-]{1,344})\.[0-9a-f]{8}$/

export const parseId = (text: string): TransactionId | undefined => {
  const [id, time = "", random = "", lineage = "", home = "", whole, encoded = ""] = form.exec(text) ?? []
  const schema = Encoding.decodeBase64UrlString(encoded)
  if (id === undefined || !isSealed(text) || Either.isLeft(schema)) return undefined
  return { time: Number.parseInt(time, 16), random, lineage, home, whole: whole === "w", schema: Host.rightOf(schema) }
}
