// Drizzle has an Effect driver only for Effect 4, so the work is in this file's twin in effect4/client.
import type { Database } from "./database.js"

export const forDrizzle = <Client extends Database>(client: Client): Client => client
