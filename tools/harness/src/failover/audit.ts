// Holds what the library said against what the servers have.
import { type Claim, rowsOf } from "./load.js"

export const checks = {
  stale: "No read after a position missed its write",
  twice: "No write was applied twice",
  verdict: "No verdict was false",
  unknown: "No transaction of a group ended Unknown",
  diverged: "All servers ended with the same rows"
} as const

export type Breaches = Readonly<Record<keyof typeof checks, ReadonlyArray<string>>>

export interface Evidence {
  readonly claims: ReadonlyArray<Claim>
  readonly staleReads: ReadonlyArray<string>
  /** For each server, the primary first, how many rows it has of each token. */
  readonly rows: ReadonlyArray<ReadonlyMap<number, number>>
  readonly isGroup: boolean
}

export const audit = ({ claims, isGroup, rows: [primary, ...replicas], staleReads }: Evidence): Breaches => {
  const those = (test: (claim: Claim, rows: number, token: number) => boolean) =>
    claims.flatMap((claim, token) => {
      const rows = primary?.get(token) ?? 0
      return test(claim, rows, token) ? `${claim.shape} ${token} was called ${claim.said}, and has ${rows} rows` : []
    })
  return {
    stale: staleReads,
    twice: those(({ shape }, rows) => rows > rowsOf[shape]),
    verdict: those(({ said, shape }, rows) =>
      rows === 0 ? said === "applied" : said === "notApplied" || rows < rowsOf[shape]
    ),
    unknown: those(({ said, shape }) => isGroup && shape === "transaction" && said === "unknown"),
    diverged: those((_, rows, token) => replicas.some((replica) => (replica.get(token) ?? 0) !== rows))
  }
}
