// Whether a server can be reached. Pools, shards, replicas and clusters all read this.
//
// Two things count against a server: logins that fail, and silence after a login, a ping or a KILL, which any live
// server answers at once. A slow statement never counts.
import type { SqlError } from "../../Errors.js"
import { loginError } from "../outcome/errors.js"
import type { BackgroundTasks, Cancel } from "../runtime/backgroundTasks.js"

type State =
  | { readonly _tag: "Healthy" }
  /** No login is tried until the pause is over. */
  | { readonly _tag: "BackingOff"; readonly error: SqlError; readonly cancel: Cancel }
  /** The last login failed, so they are tried one at a time. With `unasked`, it is the pool that tries, for no caller. */
  | { readonly _tag: "Probing"; readonly error: SqlError; readonly unasked?: boolean }
  /** The server has no connection to spare, so for a moment the pool makes do with those that it has. */
  | { readonly _tag: "ServerFull"; readonly error: SqlError; readonly cancel: Cancel }

export interface HealthListener {
  /** A pause has ended. With `probe`, a login should be tried even if nobody waits. */
  resume(probe: boolean): void
  /** The server has been silent for another tick. With `probe`, it should be asked again in that way. */
  silent(probe: "ping" | "login" | undefined): void
}

const healthy: State = { _tag: "Healthy" }
/** Failures in a row that cost no pause, so that a brief fault is forgotten at once. */
const freeFailures = 4
const longestPause = 1000
/** Silence is counted in ticks, so that a stall of this process does not count against the server. */
const tick = 100
const longTick = 500
const leastSilence = 500
/** Probing goes on for this long after the last caller. */
const interest = 30_000

/** A silent server is asked again in both ways before it counts as down, and then in each once a second. */
const probeAt = (silence: number): "ping" | "login" | undefined => {
  if (silence > 1000) return silence % 1000 === 0 ? "ping" : "login"
  return silence === leastSilence - 2 * tick ? "ping" : silence === leastSilence - tick ? "login" : undefined
}

export class Health {
  /** Counts all that the server has said. */
  answers = 0
  /** Changes at each failure, so that logins which fail together count once. */
  round = 0
  private state: State = healthy
  private failures = 0
  private silence = 0
  /** The error for this much silence, which all callers share. */
  private unanswered: SqlError | undefined
  /** The questions that are still open, oldest first. */
  private readonly questions = new Set<number>()
  private lastQuestion = 0
  private ticker: Cancel | undefined
  private wantedAt = -Infinity
  private counted = false

  constructor(
    private readonly background: BackgroundTasks,
    private readonly listener: HealthListener
  ) {}

  /** Why the server is taken to be down, if it is. */
  get fault(): SqlError | undefined {
    if (this.silence >= leastSilence) return this.silenceError()
    return this.state._tag === "Healthy" || this.failures === 0 ? undefined : this.state.error
  }

  get isSuspect(): boolean {
    return this.state !== healthy || this.silence >= leastSilence
  }

  mayOpen(opening: number): boolean {
    if (this.state._tag === "Healthy" && this.silence < leastSilence) return true
    return opening === 0 && (this.state._tag === "Healthy" || this.state._tag === "Probing")
  }

  wanted(now: number): void {
    this.wantedAt = now
    if (this.ticker === undefined && this.questions.size > 0) this.listen()
  }

  /** The error for a caller who should not wait: it has no more time than the server has already been silent for. */
  refusal(budget: number, hasConnections: boolean): SqlError | undefined {
    const { state } = this
    const { connectTimeout } = this.background.settings
    if (state._tag === "BackingOff" && !hasConnections) return state.error
    // A short connectTimeout ends each login before its silence counts, and the next would outlast this caller too.
    const probing = state._tag === "Probing" && state.unasked === true && this.questions.size > 0
    if (probing && !hasConnections && budget <= connectTimeout && connectTimeout < leastSilence) return state.error
    const limit = Math.max(leastSilence, Math.min(budget, connectTimeout))
    return this.silence >= limit ? this.silenceError() : undefined
  }

  /** Something was sent that a live server answers at once. `settled` must follow, with the number that this gives. */
  asked(): number {
    this.questions.add(++this.lastQuestion)
    this.listen()
    return this.lastQuestion
  }

  settled(question: number, answered: boolean): void {
    const { questions } = this
    questions.delete(question)
    if (!answered) return
    // An older question that is still open shows that its own link is dead, and says nothing about the server.
    for (const older of questions) {
      if (older > question) break
      questions.delete(older)
    }
    this.heard()
  }

  heard(): void {
    this.answers++
    if (this.silence === 0) return
    this.silence = 0
    this.report()
  }

  /** Also for a user who knows that the fault is over. */
  recovered(): void {
    this.failures = 0
    this.become(healthy)
  }

  failed(error: SqlError, round: number): void {
    if (round !== this.round && this.state !== healthy) return
    this.round++
    const over = ++this.failures - freeFailures
    if (over <= 0) return this.become({ _tag: "Probing", error })
    const pause = Math.min(longestPause, 50 * 2 ** Math.min(over, 10))
    this.become({ _tag: "BackingOff", error, cancel: this.background.timer(pause, () => this.endPause(error), true) })
  }

  full(error: SqlError): void {
    if (this.state._tag === "ServerFull") return
    this.become({ _tag: "ServerFull", error, cancel: this.background.timer(tick, () => this.endPause(error)) })
  }

  close(): void {
    this.silence = 0
    this.recovered()
  }

  private get isWanted(): boolean {
    return this.background.settings.minConnections > 0 || this.background.now() - this.wantedAt < interest
  }

  private endPause(error: SqlError): void {
    const probe = this.state._tag === "BackingOff" && this.isWanted
    this.become({ _tag: "Probing", error, unasked: probe })
    this.listener.resume(probe)
  }

  private listen(): void {
    const { answers } = this
    const length = this.silence < 1000 ? tick : longTick
    this.ticker ??= this.background.timer(length, () => this.onTick(answers, length))
  }

  private onTick(answersBefore: number, length: number): void {
    const goesOn = this.isWanted && (this.questions.size > 0 || this.silence >= leastSilence)
    this.silence = goesOn && this.answers === answersBefore ? this.silence + length : 0
    this.ticker = this.unanswered = undefined
    if (goesOn) this.listen()
    this.report()
    if (this.silence > 0) this.listener.silent(probeAt(this.silence))
  }

  private become(state: State): void {
    if ("cancel" in this.state) this.state.cancel()
    this.state = state
    this.report()
  }

  private report(): void {
    const down = this.silence >= leastSilence || this.failures > 0
    if (down !== this.counted) this.background.metrics.down(down ? 1 : -1)
    this.counted = down
  }

  private silenceError(): SqlError {
    const message = `The server has not answered for ${this.silence} ms.`
    return (this.unanswered ??= loginError({ cause: new Error(message), code: "ETIMEDOUT" }))
  }
}
