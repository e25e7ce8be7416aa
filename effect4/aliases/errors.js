// SqlError as the shared tests know it: `reason` is a string, and `cause` is the driver's error or one of ours.
import * as Stock from "effect/sql/SqlError"

export const shapeOf3 = (value) =>
  Stock.isSqlError(value)
    ? Object.create(value, { reason: { value: value.kind }, cause: { value: value.reason.cause } })
    : value

export class SqlError extends Stock.SqlError {
  static [Symbol.hasInstance] = (value) => value instanceof Stock.SqlError

  constructor({ cause, message }) {
    super({ reason: new Stock.UnknownError({ cause, message }) })
  }
}
