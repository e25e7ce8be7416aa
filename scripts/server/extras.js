// Finds or downloads what some tests need besides a server: HAProxy, and Galera's library for MariaDB.
import { existsSync } from "node:fs"
import { join } from "node:path"
import { download } from "./download.js"
import { cache, entry, onPath, setting } from "./locate.js"

const extras = {
  haproxy: { variable: "FANOUT_HAPROXY", installed: () => [...onPath("haproxy"), "/usr/sbin/haproxy"] },
  galera: { variable: "FANOUT_GALERA", installed: () => ["/usr/lib/galera/libgalera_smm.so"] }
}

/** The variables that name them. One that cannot be had is left out, and its tests then fail with what to install. */
export const obtainExtras = async (servers) => {
  const found = {}
  for (const name of servers.some(({ flavor }) => flavor === "mariadb") ? ["haproxy", "galera"] : ["haproxy"]) {
    const { installed, variable } = extras[name]
    if (setting(variable) !== undefined) continue
    const cached = join(cache(), name, entry[name])
    const path = [...installed(), cached].find(existsSync) ?? ((await download(name)) ? cached : undefined)
    if (path !== undefined) found[variable] = path
  }
  return found
}
