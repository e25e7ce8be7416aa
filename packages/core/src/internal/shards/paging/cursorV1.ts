// Reads the cursors of the first release, which users may have stored:
//   1.<base64url of the JSON [fingerprint, positions, runs]>.<digest of what precedes it>
// A position is [tokens, index of the row's shard]. A run is [number of shards, index of their position].
import { Either, Encoding, Option, Schema } from "effect"
import type { Rejected } from "../../../Errors.js"
import {
  damaged,
  describeKeys,
  digestOf,
  fit,
  foreign,
  type Position,
  type Positions,
  type Subject,
  Tokens
} from "./position.js"

const Count = Schema.NonNegativeInt
const parseBody = Schema.decodeOption(
  Schema.parseJson(
    Schema.Tuple(
      Schema.String,
      Schema.Array(Schema.Tuple(Tokens, Count)),
      Schema.Array(Schema.Tuple(Count, Schema.NullOr(Count)))
    )
  )
)

export const decodeV1 = (body: string, subject: Subject): Either.Either<Positions, Rejected> =>
  Either.gen(function* () {
    const { keys, statements } = subject
    const parsed = Option.flatMap(Either.getRight(Encoding.decodeBase64UrlString(body)), parseBody)
    const [fingerprint, distinct, runs] = yield* Either.fromOption(parsed, damaged)
    if (fingerprint !== digestOf([describeKeys(subject), statements])) return yield* foreign()
    const sound =
      distinct.every(([tokens, index]) => index < statements.length && fit(tokens, keys)) &&
      runs.every(([, index]) => index === null || index < distinct.length) &&
      runs.reduce((sum, [count]) => sum + count, 0) === statements.length
    if (!sound) return yield* Either.left(damaged())
    const positions = distinct.map(([tokens, index]): Position => ({
      tokens,
      shard: statements[index]?.[0] as string,
      side: "after",
      wary: false
    }))
    return runs.flatMap(([count, index]) => Array.from({ length: count }, () => positions[index ?? -1]))
  })
