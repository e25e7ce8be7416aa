// A position, format version 1. Users store it, so its form must never change.
//
//   p1.<base64url of the body>.<8 hex digits of checksum>
//   body: <marks> <source>=<first>-<last> …    or    <marks> *    for "whatever the primary has"
//
// Each mark is a hash of one server of the cluster. One mark in common is enough, so servers can come and go.
import { Either, Encoding } from "effect"
import type { GtidRange } from "../driver/driver.js"
import { checksum, isSealed, sealed } from "../runtime/checksum.js"
import * as Host from "../host/fibers.js"
import type { Gtids } from "../server/gtids.js"

export interface Position {
  readonly marks: ReadonlyArray<string>
  /** Unset if only the primary is sure to have the writes. */
  readonly gtids: Gtids | undefined
}

const mostRanges = 8
const mostMarks = 6
const longestPosition = 1024

export const markOf = (identity: string): string => checksum(checksum(identity)).slice(0, 8)

export const formatPosition = ({ gtids, marks }: Position): string => {
  if (gtids !== undefined && gtids.length > mostRanges) return formatPosition({ marks, gtids: undefined })
  const ranges = gtids?.map(({ first, last, source }) => `${source}=${first}-${last}`) ?? ["*"]
  const text = sealed(`p1.${Encoding.encodeBase64Url([marks.slice(0, mostMarks).join(""), ...ranges].join(" "))}`)
  return text.length <= longestPosition ? text : formatPosition({ marks, gtids: undefined })
}

const parseRange = (text: string): GtidRange | undefined => {
  const [, source, first, last] = /^([\w:-]{1,80})=(\d{1,16})-(\d{1,16})$/.exec(text) ?? []
  if (source === undefined) return undefined
  const range = { source, first: Number(first), last: Number(last) }
  return range.first >= 1 && range.first <= range.last && Number.isSafeInteger(range.last) ? range : undefined
}

export const parsePosition = (text: unknown): Position | undefined => {
  if (typeof text !== "string" || text.length > longestPosition) return undefined
  const [form, encoded = ""] = /^p1\.([\w-]*)\.[0-9a-f]{8}$/.exec(text) ?? []
  const body = Encoding.decodeBase64UrlString(encoded)
  if (form === undefined || !isSealed(text) || Either.isLeft(body)) return undefined
  const [origin = "", ...words] = Host.rightOf(body).split(" ")
  if (!/^([0-9a-f]{8})*$/.test(origin) || words.length > mostRanges) return undefined
  const marks = origin.match(/.{8}/g) ?? []
  if (words.join() === "*") return { marks, gtids: undefined }
  const gtids = words.flatMap((word) => parseRange(word) ?? [])
  return gtids.length === words.length ? { marks, gtids } : undefined
}
