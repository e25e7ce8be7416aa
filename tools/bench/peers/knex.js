import knex from "knex"

export const connect = async (uri, max) => {
  const db = knex({ client: "mysql2", connection: { uri }, pool: { min: 0, max }, log: { warn() {} } })
  const limited = (queries, millis) => Promise.all(queries.map((query) => query.timeout(millis, { cancel: true })))
  return {
    read: (ids, millis) =>
      limited(
        ids.map((id) => db.raw("SELECT id, name, qty FROM items WHERE id = ?", [id])),
        millis
      ),
    sleep: (seconds, millis) =>
      limited(
        seconds.map((time) => db.raw("SELECT SLEEP(?)", [time])),
        millis
      )
  }
}
