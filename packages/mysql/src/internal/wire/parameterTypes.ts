// Once MySQL has been given a number or a Date for a placeholder, it converts whatever comes there later to that type.
// `name = ?` with "bob" then matches every name, and "007" is stored as 7. So such a statement is prepared anew.
import type { TypedParameterValue } from "mysql2"
import type { Connection, Prepare, PreparedStatement } from "./mysql2.js"

const none: ReadonlyArray<unknown> = []

/** A typed parameter has the protocol's number for its type. */
const stickyTypeOf = (value: unknown): string | undefined => {
  if (typeof value === "string" || value === null || Buffer.isBuffer(value)) return undefined
  if (typeof value !== "object") return typeof value
  return value instanceof Date ? "date" : String((value as TypedParameterValue).type)
}

/** Notes the types of these values on the statement. `false` if it would convert one of them. */
const admit = (statement: PreparedStatement, values: ReadonlyArray<unknown>): boolean => {
  for (let index = 0; index < values.length; index++) {
    const held = statement.stickyTypes?.[index]
    const type = stickyTypeOf(values[index])
    if (type === held || values[index] === null) continue
    if (held !== undefined) return false
    statement.stickyTypes ??= []
    statement.stickyTypes[index] = type
  }
  return true
}

/** mysql2 looks a statement up when the command starts, which can be later than the call that gave its values. */
export const guardParameterTypes = (connection: Connection): void => {
  const { _statements: cache, addCommand } = connection
  const { get, set } = cache
  let values = none
  let start: Prepare["start"]
  function startWithValues(this: Prepare, packet: unknown, owner: Connection) {
    values = this.options.values ?? none
    return start.call(this, packet, owner)
  }
  connection.addCommand = (command) => {
    if (command.useCache === true) {
      start = command.start
      command.start = startWithValues
    }
    return addCommand.call(connection, command)
  }
  // The values are let go as soon as they have been seen, since they may be large.
  cache.get = (key) => {
    const statement = get.call(cache, key)
    if (statement === undefined) return undefined
    if (!admit(statement, values)) return void cache.delete(key)
    values = none
    return statement
  }
  cache.set = (key, statement) => {
    admit(statement, values)
    values = none
    set.call(cache, key, statement)
  }
}
