// The faults of a soak, one at a time with a calm between them.
import type { FaultProxy } from "@effect-fanout/mysql/testing"
import { Effect, Fiber, Random } from "effect"
import type { Tally } from "./tally.js"
import type { Witness } from "./witness.js"

/** How long after a fault its victims may still be finding out, in milliseconds. */
const aftermath = 250

/** No statement of the load, with its clean-up, lasts this many seconds. */
const longestStatement = 15

/** A ledger's row goes in the same text, ahead of the COMMIT. */
const commit = /\bCOMMIT$/
const kill = /\bKILL\b/

const between = (least: number, most: number) => Effect.flatMap(Random.nextIntBetween(least, most), Effect.sleep)

export class Faults {
  private brokenUntil = -Infinity

  constructor(
    private readonly proxy: FaultProxy.FaultProxy,
    private readonly witness: Witness,
    private readonly tally: Tally
  ) {}

  /** Whether links were being broken at any time since `start`. Otherwise only a stray KILL can lose one. */
  brokeLinksSince(start: number): boolean {
    return start <= this.brokenUntil
  }

  /** Deals every fault once before any comes again. It can only be interrupted in a calm. */
  get run(): Effect.Effect<never> {
    const strike = ([name, fault]: [string, Effect.Effect<unknown>]) =>
      Effect.zipRight(fault, Effect.orDie(this.proxy.heal)).pipe(
        Effect.map(() => this.tally.faults.add(name)),
        // In a fiber of its own, since a server's start can be interrupted even in an uninterruptible region.
        Effect.forkDaemon,
        Effect.flatMap(Fiber.join),
        Effect.uninterruptible,
        Effect.timed,
        // Where a restart is slow, the server would otherwise be down for most of the run.
        Effect.flatMap(([took]) => Effect.zipRight(Effect.sleep(took), between(500, 1500)))
      )
    const round = Effect.flatMap(Random.shuffle(Object.entries(this.kinds)), Effect.forEach(strike))
    return Effect.zipRight(between(500, 1000), Effect.forever(round))
  }

  private get kinds(): Record<string, Effect.Effect<unknown>> {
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
      "cut links": this.breaking(proxy.cut),
      "lost replies": this.breaking(
        often(
          Effect.all([
            counted("write's reply lost", proxy.dropReply("INSERT INTO writes")),
            counted("read's reply lost", proxy.dropReply("AS nonce")),
            loseCommit
          ])
        )
      ),
      "lost COMMIT replies": this.breaking(often(Effect.repeatN(loseCommit, 1))),
      // Some outlast the clean-up budget, so that they reach the server after their client has closed the socket.
      "held COMMITs": Effect.all(
        [150, 150, 500, 1500, 2000].flatMap((longest) => [
          holding("COMMIT held", proxy.hold(commit), longest),
          holding("COMMIT's reply held", proxy.holdReply(commit), longest)
        ]),
        { concurrency: 2 }
      ),
      "lost KILL replies": often(counted("KILL's reply lost", proxy.dropReply(kill))),
      "late KILLs": often(holding("KILL held", proxy.hold(kill), 150)),
      "slow replies": Effect.zipRight(Effect.flatMap(Random.nextIntBetween(2, 40), proxy.delay), between(200, 600)),
      silence: Effect.zipRight(proxy.silence, between(100, 2500)),
      restart: Effect.zipRight(inspect, this.breaking(witness.restart))
    }
  }

  private breaking(fault: Effect.Effect<unknown>): Effect.Effect<void> {
    return Effect.gen(this, function* () {
      this.brokenUntil = Infinity
      yield* fault
      yield* Effect.orDie(this.proxy.heal)
      this.brokenUntil = performance.now() + aftermath
    })
  }
}
