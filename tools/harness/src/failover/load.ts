// Writes that are retried as the manual says, each followed by a read after its position.
import { type Cluster, Database, Deadline, DeadlineExceeded, OutcomeUnknown, type Verdict } from "@effect-fanout/core"
import { Clock, Effect, Random, type Scope } from "effect"
import { Counts } from "../soak/tally.js"
import { at } from "./topology.js"

export type Shape = "write" | "transaction" | "once"

/** What the library said of one operation, over all its attempts. */
export interface Claim {
  readonly shape: Shape
  said: "applied" | "notApplied" | "unknown"
}

export const rowsOf: Readonly<Record<Shape, number>> = { write: 1, transaction: 2, once: 1 }

/** Most callers outwait an election, and the rest are cut short in it. */
const deadlines = [20_000, 20_000, 20_000, 150]
const mostAttempts = 20

const claimOf = ({ _tag }: Verdict): Claim["said"] =>
  _tag === "Completed" ? "applied" : _tag === "Unknown" ? "unknown" : "notApplied"

const choose = <A>(all: ReadonlyArray<A>): Effect.Effect<A> =>
  Effect.map(Random.nextIntBetween(0, all.length), (index) => at(all, index))

export class Load {
  /** An operation's token is its index here. */
  readonly claims: Array<Claim> = []
  /** When each write was acknowledged, in milliseconds. */
  readonly acknowledged: Array<number> = []
  readonly errors = new Counts()
  readonly reads = new Counts()
  readonly staleReads: Array<string> = []
  /** Verdicts that are still being awaited. */
  pending = 0

  /** Each cluster plays a process. */
  constructor(private readonly clusters: ReadonlyArray<Cluster.Cluster>) {}

  readonly operate: Effect.Effect<void, never, Scope.Scope> = Effect.gen(this, function* () {
    const claim: Claim = { shape: yield* choose<Shape>(["write", "transaction", "once"]), said: "notApplied" }
    const token = this.claims.push(claim) - 1
    const writer = yield* choose(this.clusters)
    for (let attempt = 1; attempt <= mostAttempts; attempt++) {
      const work = Deadline.within(this.work(writer.primary, claim.shape, token), yield* choose(deadlines))
      const error = yield* Effect.match(work, { onFailure: (error) => error, onSuccess: () => undefined })
      if (error === undefined) {
        claim.said = "applied"
        this.acknowledged.push(yield* Clock.currentTimeMillis)
        return yield* this.readBack(token, claim.shape, yield* writer.position)
      }
      this.errors.add(`${claim.shape}: ${error._tag}`)
      if (Database.isRetryable(error)) continue
      claim.said = error instanceof OutcomeUnknown || error instanceof DeadlineExceeded ? "unknown" : "notApplied"
      // A key makes any attempt safe to repeat.
      if (claim.shape !== "once")
        return yield* error instanceof DeadlineExceeded ? this.awaitVerdict(claim, error) : Effect.void
    }
  })

  private work(db: Database.Database, shape: Shape, token: number) {
    const insert = db.write(db`INSERT INTO effects (token) VALUES (${token})`, { atomic: true })
    if (shape === "write") return Effect.asVoid(insert)
    return shape === "once"
      ? db.once(String(token), insert)
      : db.transaction(Effect.asVoid(Effect.all([insert, insert])))
  }

  private awaitVerdict(claim: Claim, error: DeadlineExceeded): Effect.Effect<void, never, Scope.Scope> {
    this.pending++
    const settle = Effect.map(error.verdict, (verdict) => {
      claim.said = claimOf(verdict)
      this.pending--
    })
    return Effect.asVoid(Effect.forkScoped(settle))
  }

  private readBack(token: number, shape: Shape, after: string): Effect.Effect<void> {
    const find = (db: Database.Database) =>
      db.query(
        db<{
          n: number
          replica: number
        }>`SELECT COUNT(*) AS n, IF(@@read_only, 1, 0) AS replica FROM effects WHERE token = ${token}`
      )
    return Effect.flatMap(choose(this.clusters), ({ replicas }) =>
      Effect.match(Deadline.within(replicas.read(find, { after }), "20 seconds"), {
        onFailure: (error) => this.reads.add(`failed: ${error.message}`),
        onSuccess: ([row]) => {
          this.reads.add(Number(row?.replica) === 1 ? "from a replica" : "from the primary")
          if (Number(row?.n) < rowsOf[shape]) this.staleReads.push(`${shape} ${token} after ${after}`)
        }
      })
    )
  }
}
