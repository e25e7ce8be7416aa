// GTIDs in each server's own text.
import { type Driver, Gtids as Sets } from "@effect-fanout/core/internal"
import type { ResultSetHeader } from "mysql2"

type Gtids = ReadonlyArray<Driver.GtidRange>

/** MySQL's `uuid:1-5:7,uuid:1:tag:1-3`. A tag starts a source of its own. */
export const parseMysql = (text: string): Gtids =>
  Sets.union(
    [],
    text.split(",").flatMap((one) => {
      const [uuid = "", ...parts] = one.trim().toLowerCase().split(":")
      let source = uuid
      return parts.flatMap((part) => {
        const [, first, last = first] = /^(\d+)(?:-(\d+))?$/.exec(part) ?? []
        if (first !== undefined) return { source, first: Number(first), last: Number(last) }
        source = `${uuid}:${part}`
        return []
      })
    })
  )

/**
 * What a MySQL server has surely applied. The restore of a dump sets `gtid_purged` before it loads any table, so a
 * purged range counts only once a later transaction of its source is in the binary log.
 */
export const replicated = (executed: Gtids, purged: Gtids): Gtids => {
  const logged = executed.filter((range) => !Sets.holds(purged, { ...range, first: range.last }))
  const highest = new Map(logged.map(({ last, source }) => [source, last]))
  return executed.filter(({ last, source }) => last <= (highest.get(source) ?? 0))
}

/** MariaDB's `domain-server-sequence,…`. A domain's transactions are in one order, whichever server made them. */
export const parseMariadb = (text: string): Gtids =>
  Sets.union(
    [],
    [...text.matchAll(/(\d+)-\d+-([1-9]\d*)/g)].map(([, source = "", last]) => ({
      source,
      first: 1,
      last: Number(last)
    }))
  )

const mysqlSource = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}(:[a-z_]\w{0,31})?$/

/** `undefined` if this flavour has no such source. A position comes from outside, so nothing else may reach SQL. */
export const format = (gtids: Gtids, flavor: Driver.Flavor | undefined): string | undefined => {
  const isMariadb = flavor === "mariadb"
  const isValid = ({ first, last, source }: Driver.GtidRange) =>
    (isMariadb ? /^\d{1,10}$/ : mysqlSource).test(source) && Number.isSafeInteger(first) && Number.isSafeInteger(last)
  if (!gtids.every(isValid)) return undefined
  return gtids
    .map(({ first, last, source }) => (isMariadb ? `${source}-1-${last}` : `${source}:${first}-${last}`))
    .join()
}

/** Makes each reply carry the GTID of what it committed. Each server reads only its own comment. */
export const tracking: string =
  " /*!50706 , @@SESSION.session_track_gtids = 'OWN_GTID' */" +
  " /*M!100301 , @@SESSION.session_track_system_variables = IF(@@session_track_system_variables = '*', '*'," +
  " CONCAT_WS(',', NULLIF(@@session_track_system_variables, ''), 'last_gtid')) */"

export const trackedIn = ({ gtids, systemVariables }: NonNullable<ResultSetHeader["stateChanges"]>): Gtids => {
  if (gtids.length > 0) return parseMysql(gtids.join())
  return systemVariables.last_gtid === undefined ? [] : parseMariadb(systemVariables.last_gtid)
}
