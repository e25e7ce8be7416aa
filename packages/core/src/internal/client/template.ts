// Most statements hold only simple values, and so have the same text each time. That text is compiled once.
import type * as Statement from "@effect/sql/Statement"

type Stock = Statement.Statement<unknown>

/** What we use of a stock statement. */
export type Compilable = Pick<Stock, "compile" | "segments">

interface Template {
  readonly stock: Statement.Constructor
  readonly strings: TemplateStringsArray
  readonly text: string
}

class Filled implements Compilable {
  constructor(
    private readonly template: Template,
    private readonly values: Array<unknown>
  ) {}

  get segments(): Stock["segments"] {
    return this.toStock().segments
  }

  compile(): ReturnType<Stock["compile"]> {
    return [this.template.text, this.values]
  }

  toJSON(): unknown {
    return (this.toStock() as unknown as Filled).toJSON()
  }

  private toStock(): Stock {
    return this.template.stock(this.template.strings, ...this.values)
  }
}

/** Whether it is surely a value to bind, and no fragment or helper. */
export const isSimple = (value: unknown): boolean =>
  typeof value === "object" ? value === null || value instanceof Date : typeof value !== "function"

export const templates = (
  stock: Statement.Constructor
): ((strings: TemplateStringsArray, values: Array<unknown>) => Compilable) => {
  const known = new WeakMap<TemplateStringsArray, Template>()
  return (strings, values) => {
    const template = known.get(strings)
    const simple = values.length === strings.length - 1 && values.every(isSimple)
    if (simple && template !== undefined) return new Filled(template, values)
    const made = stock<object>(strings, ...values)
    // The strings of a template literal are frozen. An array that a program has built can change.
    if (simple && Object.isFrozen(strings)) known.set(strings, { stock, strings, text: made.compile()[0] })
    return made
  }
}
