const width = 32

/**
 * A prepared statement stays bound to the schema it was prepared in, while mysql2 caches it by its text alone. So each
 * schema's statements end in their own run of spaces and tabs, which the server trims. One bounded cache then serves
 * every schema, and a switch costs no new prepare.
 */
export const makeSchemaMarks = (configured: string | undefined, limit: number): ((schema: string) => string) => {
  const marks = new Map<string, string>()
  let count = 0
  return (schema) => {
    if (schema === configured) return ""
    let mark = marks.get(schema)
    if (mark === undefined) {
      // A forgotten mark is not given out again, and its statements age out of the cache.
      if (marks.size >= limit) marks.clear()
      mark = (++count).toString(2).padStart(width, "0").replaceAll("0", " ").replaceAll("1", "\t")
      marks.set(schema, mark)
    }
    return mark
  }
}
