/** What each contender offers: statements side by side, under one limit. Its pool goes with its process. */
export interface Client {
  readonly read: (ids: ReadonlyArray<number>, millis: number) => Promise<ReadonlyArray<unknown>>
  readonly sleep: (seconds: ReadonlyArray<number>, millis: number) => Promise<ReadonlyArray<unknown>>
}

export type Connect = (url: string, maxConnections: number) => Promise<Client>
