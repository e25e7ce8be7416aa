// The faults of a soak, one at a time with a calm between them.
import type { FaultProxy } from "@effect-fanout/mysql/testing"
import { Effect, Fiber, Random } from "effect"
import type { Tally } from "./tally.js"
import type { Witness } from "./witness.js"

/** How long after a fault its victims may still be finding out, in milliseconds. */
const aftermath = 250

/** No statement of the load, with its clean-up, lasts this many seconds. */
const longestStatement = 15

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
    // A restart would hide what was left running before it.
    const inspect = Effect.map(witness.busy, (threads) => {
      for (const { seconds, sql } of threads) {
        tally.expect("running", seconds < longestStatement, () => `After ${seconds} s: ${sql ?? "a transaction"}`)
      }
    })
    return {
      "cut links": this.breaking(proxy.cut),
      "lost replies": this.breaking(
        often(Effect.forEach(["INSERT INTO writes", /^COMMIT/, "AS nonce"], proxy.dropReply))
      ),
      "lost KILL replies": often(proxy.dropReply(/^KILL/)),
      "late KILLs": often(
        Effect.flatMap(proxy.hold(/^KILL/), ({ release }) => Effect.zipRight(between(5, 150), release))
      ),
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
