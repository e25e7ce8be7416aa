// Work that is done at most once for a key. The key is a row in the ledger, and commits with the work or not at all.
import { Effect, Encoding, identity } from "effect"
import { Rejected } from "../../Errors.js"
import { type Names, unknownOption } from "../runtime/optionNames.js"
import { withCaller } from "../deadline/caller.js"
import * as Host from "../host/fibers.js"
import { type Codec, decodeJson, encodeJson } from "../host/schema.js"
import { type Fault, invalid, outcomeUnknown, refineErrors } from "../outcome/errors.js"
import { routeOf, strayWrite } from "../routing/route.js"
import type { View } from "../statement/queryInput.js"
import type { Target } from "../routing/target.js"
import { askOn, type TextRow } from "../transaction/control.js"
import { type Ledger, ledgerOf, needsLedger } from "./ledger.js"
import { isDeadlock, isDuplicate, ledgerError } from "./site.js"
import { statements } from "./table.js"
import type { Isolation } from "../transaction/options.js"
import { runTransaction } from "../transaction/run.js"
import type { Savepoint } from "../transaction/savepoint.js"
import type { Transaction } from "../transaction/transaction.js"

/** How `db.once` runs its transaction, and what it does on a repeat. */
export interface OnceOptions {
  /** Stands for the input, in up to 1,024 bytes. A repeat with another fingerprint is refused. */
  readonly fingerprint?: string | undefined
  /** Runs when the call turns out to be a repeat. */
  readonly onRepeat?: Effect.Effect<unknown> | undefined
  /** By default the session's. */
  readonly isolation?: Isolation | undefined
}

type Options = OnceOptions & { readonly result?: Codec<unknown, unknown, never> | undefined }

const optionNames: Names<Options> = { fingerprint: true, isolation: true, onRepeat: true, result: true }

const longest = { key: 255, fingerprint: 1024, result: 2 ** 20 }

/** UTF-8 turns every lone surrogate into the same character, so two such keys would be taken for one. */
const toHex = (text: unknown, what: keyof typeof longest): Effect.Effect<string, Rejected> => {
  const refuse = (flaw: string) => Effect.fail(invalid(`The ${what} of db.once ${flaw}. Nothing was applied.`))
  if (typeof text !== "string") return refuse("must be a string")
  if (text === "" && what === "key") return refuse("is empty")
  const hex = text.length > longest[what] ? undefined : Encoding.encodeHex(text)
  if (hex === undefined || hex.length / 2 > longest[what]) return refuse(`is longer than ${longest[what]} bytes`)
  return text.isWellFormed() ? Effect.succeed(hex) : refuse("is not well-formed Unicode")
}

/** JSON.stringify would change these in silence, and a repeat would then give another value than the first call. */
function onlyJson(this: Record<string, unknown>, key: string, value: unknown): unknown {
  const raw = this[key]
  const isPlain =
    typeof raw !== "object" ||
    raw === null ||
    [Object.prototype, Array.prototype, null].includes(Object.getPrototypeOf(raw))
  const isLost = typeof raw === "symbol" || typeof raw === "function" || (raw === undefined && Array.isArray(this))
  if (isPlain && !isLost && (typeof raw !== "number" || Number.isFinite(raw))) return value
  throw new TypeError("The encoded result holds a value that JSON cannot.")
}

const unusable = (message: string) => (cause: unknown) => new Rejected({ reason: "invalid", message, cause })

const fromHex = (codec: NonNullable<Options["result"]>, hex: string): Effect.Effect<unknown, unknown> =>
  Host.fromEither(Encoding.decodeHexString(hex)).pipe(
    Effect.flatMap((json) => Effect.try({ try: () => JSON.parse(json) as { value?: unknown }, catch: identity })),
    Effect.flatMap((stored) => decodeJson(codec, stored.value))
  )

/** It is read back now, while a failure can still roll the work back. */
const toStored = (codec: NonNullable<Options["result"]>, result: unknown): Effect.Effect<string, Rejected> => {
  const failed = unusable("The result of db.once cannot be stored as JSON through its schema. Nothing was applied.")
  return encodeJson(codec, result).pipe(
    Effect.flatMap((value) => Effect.try({ try: () => JSON.stringify({ value }, onlyJson), catch: identity })),
    Effect.mapError(failed),
    Effect.flatMap((json) => toHex(json, "result")),
    Effect.tap((hex) => Effect.mapError(fromHex(codec, hex), failed))
  )
}

/** It is asked inside the transaction, since a COMMIT would give the refused call the verdict `Completed`. */
const refusalOfRepeat = ([, applied, , first]: TextRow, fingerprint: string | undefined): Fault | undefined => {
  if (fingerprint !== undefined && first !== undefined && fingerprint !== first) {
    return invalid("The key of db.once was first used with another fingerprint.", "fingerprint")
  }
  return applied === "1" ? undefined : endedEarly("The first call with this key")
}

const repeat = ([, , , , stored = ""]: TextRow, options: Options): Effect.Effect<unknown, Fault> => {
  const failed = unusable("The work for this key is done, but its stored result does not decode with this schema.")
  const result = options.result === undefined ? Effect.void : Effect.mapError(fromHex(options.result, stored), failed)
  return Effect.tap(result, () => options.onRepeat ?? Effect.void)
}

const endedEarly = (who: string): Fault =>
  outcomeUnknown(ledgerError(`${who} ran a statement, such as a CALL, that ended its transaction halfway`))

type Outcome = { readonly _tag: "First"; readonly result: unknown } | { readonly _tag: "Repeat"; readonly row: TextRow }

/** The wait for the key ended in a deadlock or a lock timeout. The effect has not run, so we begin again. */
const contended = Symbol("contended")

interface Call {
  readonly target: Target
  readonly ledger: Ledger
  readonly id: string
  readonly fingerprint: string | undefined
  readonly effect: Effect.Effect<unknown, unknown>
  readonly codec: Options["result"]
}

const claimAndRun = (call: Call, owner: Transaction, { transaction }: Savepoint): Effect.Effect<Outcome, unknown> =>
  Effect.gen(function* () {
    const { codec, id, ledger } = call
    const { held, site } = owner
    if (site?._tag !== "Site")
      return yield* Effect.fail(site ?? invalid("db.once cannot run in a read-only transaction."))
    const ask = (sql: string) =>
      Effect.mapError(askOn(call.target, held)(sql), (fault) => ledger.explain(site.table, fault))
    const claim = ask(statements.claim(site.table, id, call.fingerprint))
    const claimed = yield* Effect.matchEffect(claim, {
      onFailure: (fault) => {
        const waitedInVain =
          owner.hasBegun && (isDeadlock(fault) || (fault._tag === "SqlError" && fault.errno === 1205))
        return isDuplicate(fault) ? Effect.succeed(false) : Effect.fail(waitedInVain ? contended : fault)
      },
      onSuccess: () => Effect.succeed(true)
    })
    if (!claimed) {
      const [row] = (yield* ask(statements.read(site.table, [id]))).rows
      if (row === undefined) return yield* Effect.fail(contended)
      const refusal = refusalOfRepeat(row, call.fingerprint)
      return refusal === undefined ? { _tag: "Repeat", row } : yield* Effect.fail(refusal)
    }
    transaction.indivisible = true
    const result = yield* refineErrors(call.effect)
    const { affectedRows } = yield* ask(statements.store(site.table, id, codec && (yield* toStored(codec, result))))
    // A host that reports no new transaction leaves this as the only sign of a procedure's ROLLBACK.
    if (affectedRows !== 1) return yield* Effect.fail(endedEarly("This call"))
    return { _tag: "First", result: codec && result }
  })

export const once =
  (view: View) =>
  (key: string, effect: Effect.Effect<unknown, unknown>, options: Options = {}): Effect.Effect<unknown, unknown> =>
    withCaller((caller) =>
      Effect.gen(function* () {
        const route = routeOf(view.target, caller)
        const { target } = route
        const ledger = ledgerOf(target)
        const unknown = unknownOption("db.once", options, optionNames)
        if (unknown !== undefined) return yield* Effect.fail(unknown)
        if (ledger === undefined) return yield* Effect.fail(needsLedger("db.once"))
        if (route.source !== target.pool) {
          return yield* Effect.fail(
            invalid(
              "db.once cannot run inside another transaction, since it commits its own. See Database.outsideTransaction."
            )
          )
        }
        const stray = strayWrite(route, caller)
        if (stray !== undefined) return yield* Effect.fail(stray)
        const id = `6b${yield* toHex(key, "key")}`
        const fingerprint =
          options.fingerprint === undefined ? undefined : yield* toHex(options.fingerprint, "fingerprint")
        const call: Call = { target, ledger, id, fingerprint, effect, codec: options.result }
        const outcome = yield* Effect.retry(
          runTransaction(
            view,
            (transaction, savepoint) => claimAndRun(call, transaction, savepoint),
            { isolation: options.isolation },
            identity
          ),
          { while: (error) => error === contended }
        )
        if (outcome._tag === "Repeat") target.pool.acknowledge?.()
        return outcome._tag === "First" ? outcome.result : yield* repeat(outcome.row, options)
      })
    )
