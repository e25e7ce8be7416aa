const width = 32

const toMark = (count: number) => count.toString(2).padStart(width, "0").replaceAll("0", " ").replaceAll("1", "\t")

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
    const mark = marks.get(schema) ?? toMark(++count)
    // The least recently used is forgotten, as in the cache. Its mark is not given out again.
    marks.delete(schema)
    marks.set(schema, mark)
    if (marks.size > limit) marks.delete(marks.keys().next().value as string)
    return mark
  }
}
