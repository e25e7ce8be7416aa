// The faults of a soak, one at a time with a calm between them.
import type { FaultProxy } from "@effect-fanout/mysql/testing"
import { Effect, Fiber, Random } from "effect"
import type { Tally } from "./tally.js"
import type { Witness } from "./witness.js"

/** The pool uses a server again within this many milliseconds of its return. */
export const recovery = 2000

/** What a fault can do to a caller, each with the milliseconds for which that may go on after the fault has ended. */
const aftermath = {
  lostLink: 250,
  killInDoubt: 250,
  unreachable: recovery,
  readOnly: 250,
  lockWait: 250
}

/** A server that takes this many milliseconds over a ping may rightly be taken for silent. */
const stall = 300

export type Harm = keyof typeof aftermath

/** Load that a fault brings with it. */
export interface Extras {
  /** Far more callers than the pool can serve, for this many milliseconds. */
  readonly crowd: (millis: number) => Effect.Effect<void>
  /** A transaction with DDL in it, which runs `beforeDdl` once it has written. */
  readonly migration: (beforeDdl: Effect.Effect<void>) => Effect.Effect<void>
}

/** No statement of the load, with its clean-up, lasts this many seconds. */
const longestStatement = 15

/** A ledger's row goes in the same text, ahead of the COMMIT. */
const commit = /\bCOMMIT$/
const kill = /\bKILL\b/

const between = (least: number, most: number) => Effect.flatMap(Random.nextIntBetween(least, most), Effect.sleep)

export class Faults {
  private readonly harmedUntil = new Map<Harm, number>()
  private stalledUntil = -Infinity
  private pingedAt = Infinity
  private latest = { name: "the start", at: performance.now() }

  constructor(
    private readonly proxy: FaultProxy.FaultProxy,
    private readonly witness: Witness,
    private readonly tally: Tally
  ) {}

  /** Whether a fault could do this harm at any time since `start`. */
  explain(harm: Harm, start: number): boolean {
    const stalled = start <= this.stalledUntil || performance.now() - this.pingedAt >= stall
    return (harm === "unreachable" && stalled) || start <= (this.harmedUntil.get(harm) ?? -Infinity)
  }

  /** On a busy machine the server can stall by itself, which no client can tell from a silence. */
  get watchForStalls(): Effect.Effect<never> {
    const look = Effect.gen(this, function* () {
      this.pingedAt = performance.now()
      yield* this.witness.ping
      if (performance.now() - this.pingedAt >= stall) {
        this.tally.faults.add("stall of the machine")
        this.stalledUntil = performance.now() + recovery
      }
      this.pingedAt = Infinity
    })
    return Effect.forever(Effect.delay(look, 50))
  }

  /** Says where in the run we are, for a report. */
  get moment(): string {
    return `${Math.round(performance.now() - this.latest.at)} ms after ${this.latest.name}`
  }

  /** Deals every fault once before any comes again. It can only be interrupted in a calm. */
  run(extras: Extras): Effect.Effect<never> {
    const strike = ([name, fault]: [string, Effect.Effect<unknown>]) =>
      this.witness.killUnconfirmed.pipe(
        Effect.map(() => this.note(`the start of "${name}"`)),
        Effect.zipRight(fault),
        Effect.zipRight(Effect.orDie(this.proxy.heal)),
        Effect.map(() => {
          this.note(`the end of "${name}"`)
          this.tally.faults.add(name)
        }),
        // In a fiber of its own, since a server's start can be interrupted even in an uninterruptible region.
        Effect.forkDaemon,
        Effect.flatMap(Fiber.join),
        Effect.uninterruptible,
        Effect.timed,
        // Where a restart is slow, the server would otherwise be down for most of the run.
        Effect.flatMap(([took]) => Effect.zipRight(Effect.sleep(took), between(500, 1500)))
      )
    const round = Effect.flatMap(Random.shuffle(Object.entries(this.kinds(extras))), Effect.forEach(strike))
    return Effect.zipRight(between(500, 1000), Effect.forever(round))
  }

  private kinds({ crowd, migration }: Extras): Record<string, Effect.Effect<unknown>> {
    const { proxy, tally, witness } = this
    const often = (fault: Effect.Effect<unknown>) => Effect.repeatN(Effect.zipRight(fault, between(5, 50)), 9)
    /** A trap that meets nothing fails when the proxy is healed. */
    const counted = <T extends FaultProxy.Trap>(name: string, arm: Effect.Effect<T>) =>
      Effect.tap(arm, ({ reached }) =>
        Effect.forkDaemon(Effect.ignore(Effect.map(reached, () => tally.trapped.add(name))))
      )
    const holding = (name: string, arm: Effect.Effect<FaultProxy.Hold>, longest: number) =>
      Effect.flatMap(counted(name, arm), ({ release }) => Effect.zipRight(between(5, longest), release))
    const loseCommit = counted("COMMIT's reply lost", proxy.dropReply(commit))
    // A restart would hide what was left running before it.
    const inspect = Effect.map(witness.busy, (threads) => {
      for (const { seconds, sql } of threads) {
        tally.expect("running", seconds < longestStatement, () => `After ${seconds} s: ${sql ?? "a transaction"}`)
      }
    })
    return {
      "cut links": this.causing(["lostLink"], proxy.cut),
      "lost replies": this.causing(
        ["lostLink"],
        often(
          Effect.all([
            counted("write's reply lost", proxy.dropReply("INSERT INTO writes")),
            counted("read's reply lost", proxy.dropReply("AS nonce")),
            loseCommit
          ])
        )
      ),
      "lost COMMIT replies": this.causing(["lostLink"], often(Effect.repeatN(loseCommit, 1))),
      // Some outlast the clean-up budget, so that they reach the server after their client has closed the socket.
      "held COMMITs": this.causing(
        ["lostLink"],
        Effect.all(
          [150, 150, 500, 1500, 2000].flatMap((longest) => [
            holding("COMMIT held", proxy.hold(commit), longest),
            holding("COMMIT's reply held", proxy.holdReply(commit), longest)
          ]),
          { concurrency: 2 }
        )
      ),
      "lost KILL replies": this.causing(["killInDoubt"], often(counted("KILL's reply lost", proxy.dropReply(kill)))),
      "late KILLs": often(holding("KILL held", proxy.hold(kill), 150)),
      "slow replies": Effect.zipRight(Effect.flatMap(Random.nextIntBetween(2, 40), proxy.delay), between(200, 600)),
      silence: this.causing(["lostLink", "unreachable"], Effect.zipRight(proxy.silence, between(100, 2500))),
      "refused logins": this.causing(
        ["lostLink", "unreachable"],
        Effect.all([proxy.refuse, proxy.cut, between(100, 1500)])
      ),
      restart: Effect.zipRight(inspect, this.causing(["lostLink", "unreachable"], witness.restart)),
      // MariaDB answers with an error of its own, which proves nothing about a write.
      "KILLs by an administrator": this.causing(["lostLink"], often(witness.killWriters)),
      // Turning read-only takes the global read lock for a moment.
      "read-only spell": this.causing(
        ["readOnly", "lockWait"],
        Effect.all([witness.readOnly(true), between(100, 600), witness.readOnly(false)])
      ),
      "backup beside a migration": this.causing(["lockWait"], Effect.zipRight(migration(witness.lock), witness.unlock)),
      crowd: Effect.flatMap(Random.nextIntBetween(300, 1200), crowd)
    }
  }

  private note(name: string): void {
    this.latest = { name, at: performance.now() }
  }

  private causing(harms: ReadonlyArray<Harm>, fault: Effect.Effect<unknown>): Effect.Effect<void> {
    return Effect.gen(this, function* () {
      for (const harm of harms) this.harmedUntil.set(harm, Infinity)
      yield* fault
      yield* Effect.orDie(this.proxy.heal)
      for (const harm of harms) this.harmedUntil.set(harm, performance.now() + aftermath[harm])
    })
  }
}
