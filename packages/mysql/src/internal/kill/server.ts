/** Which server a connection has reached. One address can lead to several. */
export interface Server {
  /** The same for every connection to one server, also after it restarts. */
  readonly id: string
  /** Changes when the server restarts, and with it the meaning of every thread id. */
  readonly boot: string
}

/** The columns that `readServer` needs. A UUID ends in a number drawn at start-up. MariaDB skips the comment. */
export const serverColumns = "RIGHT(UUID(), 17), @@hostname, @@port, @@server_id, @@datadir /*!50700 , @@server_uuid */"

export const readServer = ([boot, ...place]: ReadonlyArray<unknown>): Server => ({
  id: place.join("\n"),
  boot: String(boot)
})
