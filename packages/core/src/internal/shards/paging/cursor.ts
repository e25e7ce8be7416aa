// Cursors are stored by their users, so this format never changes within a version:
//   2.<base64url of the JSON array of places>.<numbers>.<digest of what precedes it>
// A place is null for the start, or a Position as [tokens, shard, whether its side is "after", wary]. The first is that
// of most shards, and so of any that is added later. The numbers are:
//   the count of shards, a print of their names, a print of all statements, the prints of three shards' statements
//   for further places: a modulus, and for each place a count and the gaps between its shards' sorted marks
// A shard's mark is a hash of its name, modulo the modulus. Unlike an index, it stays the same when the set changes.
import { Array as Arr, Either, Encoding, Option, Schema } from "effect"
import type { Rejected } from "../../../Errors.js"
import { invalid } from "../../outcome/errors.js"
import { digest, isSealed, sealed } from "../../runtime/checksum.js"
import { decodeV1 } from "./cursorV1.js"
import {
  badCursor,
  damaged,
  describeKeys,
  digestOf,
  fit,
  foreign,
  maxLength,
  type Position,
  type Positions,
  type Subject,
  Tokens
} from "./position.js"

const parsePlaces = Schema.decodeOption(
  Schema.parseJson(
    Schema.NonEmptyArray(Schema.NullOr(Schema.Tuple(Tokens, Schema.String, Schema.Boolean, Schema.Boolean)))
  )
)

/** Each character holds five bits of a number, lowest first. One from the second half says that more follow. */
const alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_"

const writeNumber = (n: number): string =>
  n < 32 ? alphabet.charAt(n) : alphabet.charAt(32 + (n % 32)) + writeNumber(Math.floor(n / 32))

const readNumbers = (text: string): Array<number> =>
  Array.from(text.matchAll(/[g-z\d_-]{0,9}[A-Za-f]/g), ([digits]) =>
    [...digits].reduceRight((n, digit) => n * 32 + (alphabet.indexOf(digit) % 32), 0)
  )

/** A part of a digest, from both its halves. */
const numberOf = (hex: string, digits: number): number => Number.parseInt(hex.slice(8 - digits / 2, 8 + digits / 2), 16)
const printOf = (value: unknown): number => numberOf(digestOf(value), 8)
const hashOf = (name: string): number => numberOf(digest(name), 12)

/** The first modulus with which no two shards at different places have the same mark. */
const modulusFor = (hashes: ReadonlyArray<number>, positions: Positions): number => {
  for (let modulus = 2 ** 22 + 1; ; modulus += 2 * Math.floor(modulus / 16)) {
    const marked = new Map(hashes.map((hash, at) => [hash % modulus, positions[at]]))
    if (modulus > 2 ** 48 || hashes.every((hash, at) => marked.get(hash % modulus) === positions[at])) return modulus
  }
}

/** Reads and writes the cursors of one call. */
export class Cursors {
  private readonly names: ReadonlyArray<string>
  private readonly prints: ReadonlyArray<number>
  private readonly header: ReadonlyArray<number>

  constructor(private readonly subject: Subject) {
    const keys = describeKeys(subject)
    const names = (this.names = subject.statements.map(([name]) => name))
    const prints = (this.prints = subject.statements.map((statement) => printOf([keys, statement])))
    const samples = [0, prints.length >> 1, prints.length - 1].map((at) => prints[at] ?? 0)
    this.header = [names.length, printOf(names), printOf(prints), ...samples]
  }

  encode(positions: Positions): Either.Either<string, Rejected> {
    const members = new Map<Position | undefined, Array<number>>()
    for (const position of positions) members.set(position, [])
    for (const [at, position] of positions.entries()) members.get(position)?.push(at)
    const groups = [...members].sort(([, a], [, b]) => b.length - a.length)
    const places = groups.map(([one]) =>
      one === undefined ? null : [one.tokens, one.shard, one.side === "after", one.wary]
    )
    const numbers = [
      ...this.header,
      ...this.marksOf(
        groups.slice(1).map(([, shards]) => shards),
        positions
      )
    ]
    const [body, marks] = [Encoding.encodeBase64Url(JSON.stringify(places)), numbers.map(writeNumber).join("")]
    const cursor = sealed(`2.${body}.${marks}`, digest)
    if (cursor.length <= maxLength) return Either.right(cursor)
    const cause =
      body.length / places.length > maxLength / 16 ? "Page by shorter keys." : "Too many shards have missed pages."
    return Either.left(invalid(`The cursor would be longer than ${maxLength} characters. ${cause}`))
  }

  decode(cursor: unknown): Either.Either<Positions, Rejected> {
    if (typeof cursor === "string" && cursor.length > maxLength) {
      return Either.left(badCursor(`The cursor is longer than ${maxLength} characters.`))
    }
    const [text = "", version, body = ""] = (typeof cursor === "string" && /^(\d{1,4})\.(.*)\.\w*$/.exec(cursor)) || []
    if (version !== undefined && version !== "1" && version !== "2") {
      return Either.left(badCursor(`The cursor has version ${version}, and this release reads versions 1 and 2.`))
    }
    if (!isSealed(text, digest)) return Either.left(damaged())
    return version === "1" ? decodeV1(body, this.subject) : this.decodeV2(body)
  }

  private marksOf(groups: ReadonlyArray<ReadonlyArray<number>>, positions: Positions): ReadonlyArray<number> {
    if (groups.length === 0) return []
    const hashes = this.names.map(hashOf)
    const modulus = modulusFor(hashes, positions)
    const gaps = groups.map((shards) => {
      const marks = shards.map((at) => (hashes[at] as number) % modulus).sort((a, b) => a - b)
      return [marks.length, ...marks.map((mark, at) => mark - (marks[at - 1] ?? 0))]
    })
    return [modulus, ...gaps.flat()]
  }

  /** With the same shards every statement must be the same. In a set that has changed, one of the samples must be. */
  private isFor([count = 0, names, whole, ...samples]: ReadonlyArray<number>): boolean {
    const { header, prints, subject } = this
    if (names === header[1]) return whole === header[2]
    const narrowed = subject.picked && prints.length <= count
    return !narrowed && samples.some((sample) => prints.includes(sample))
  }

  private decodeV2(text: string): Either.Either<Positions, Rejected> {
    const [body = "", tail = ""] = text.split(".")
    const numbers = readNumbers(tail)
    if (!this.isFor(numbers.slice(0, this.header.length))) return foreign()
    const places = Option.getOrUndefined(
      Option.flatMap(Either.getRight(Encoding.decodeBase64UrlString(body)), parsePlaces)
    )
    if (places?.every((place) => place === null || fit(place[0], this.subject.keys)) !== true)
      return Either.left(damaged())
    const [usual, ...others] = Arr.map(places, (place): Position | undefined =>
      place === null
        ? undefined
        : { tokens: place[0], shard: place[1], side: place[2] ? "after" : "before", wary: place[3] }
    )
    const [modulus = 0, ...gaps] = numbers.slice(this.header.length)
    const marked = new Map<number, Position | undefined>()
    let next = 0
    for (const position of others) {
      const count = gaps[next++] ?? 0
      let mark = 0
      for (const gap of gaps.slice(next, (next += count))) marked.set((mark += gap), position)
    }
    if (next !== gaps.length) return Either.left(damaged())
    const positionOf = (mark: number) => (marked.has(mark) ? marked.get(mark) : usual)
    return Either.right(this.names.map((name) => (marked.size === 0 ? usual : positionOf(hashOf(name) % modulus))))
  }
}
