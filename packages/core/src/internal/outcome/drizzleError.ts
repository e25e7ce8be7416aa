// Drizzle's Effect driver wraps the client's error, and would hide from us whether a retry is safe.
import { Cause, Predicate } from "effect"

export interface DrizzleError {
  readonly _tag: "EffectDrizzleQueryError"
  readonly cause: unknown
}

export const isDrizzleError = (error: unknown): error is DrizzleError =>
  Predicate.isTagged(error, "EffectDrizzleQueryError")

export const unwrap = ({ cause }: DrizzleError): unknown => (Cause.isCause(cause) ? Cause.squash(cause) : cause)

/** A copy of `wrapper` that holds another error. */
export const rewrap = (wrapper: DrizzleError, error: unknown): unknown =>
  Reflect.construct(wrapper.constructor, [{ ...wrapper, cause: Cause.fail(error) }])
