/** HTML or SVG that is safe to put in a page. Only `markup` makes it. */
class Markup {
  constructor(readonly text: string) {}
}

export type { Markup }

type Part = Markup | string | number | false | undefined | ReadonlyArray<Part>

const render = (part: Part): string => {
  if (part instanceof Markup) return part.text
  if (part === false || part === undefined) return ""
  if (typeof part === "object") return part.map(render).join("")
  return String(part).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`)
}

/** A template whose values stay text, unless they are `Markup` themselves. */
export const markup = (strings: TemplateStringsArray, ...parts: ReadonlyArray<Part>): Markup =>
  new Markup(String.raw({ raw: strings }, ...parts.map(render)))
