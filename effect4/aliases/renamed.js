// Effect 4's modules, each with Effect 3's names added by the table that rewrites the source.
import * as Four from "effect"
import * as Base64Url from "effect/encoding/Base64Url"
import * as Hex from "effect/encoding/Hex"
import { members, modules } from "../renames.js"
import * as Shims from "../shims.js"

const homes = { ...Four, Base64Url, Hex, Shims }

/** The module that Effect 3 calls `name`. */
export const renamed = (name) => {
  const added = Object.entries(members[name] ?? {}).map(([member, target]) => {
    const [home, key] = target.split(".")
    return [member, homes[home][key]]
  })
  return { ...Four[modules[name] ?? name], ...Object.fromEntries(added.filter(([, value]) => value !== undefined)) }
}
