// Drizzle's Effect driver sends every statement through `MysqlClient.unsafe`, and takes every date to be in UTC.
import { type ClientView, viewOf } from "./client.js"
import type { Database } from "./database.js"
import { plainConstructor } from "./plainStatement.js"

/** The same client, except that the statements of its `unsafe` run as those of `fromDrizzle` do: in UTC. */
export const forDrizzle = <Client extends Database>(client: Client): Client => {
  const view: ClientView = { ...(viewOf(client) as ClientView), builder: { rowsAsArray: false, datesAsText: true } }
  const { unsafe } = plainConstructor(view.transforms.compiler, () => view)
  return Object.assign(client.bind(undefined), client, { unsafe })
}
