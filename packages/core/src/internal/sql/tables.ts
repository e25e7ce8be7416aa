// The tables that a statement names, and which of them a column can belong to.

export interface TableName {
  readonly schema: string | undefined
  readonly name: string
}

/** The tables of one SELECT, INSERT, UPDATE or DELETE, by their aliases in lower case. */
export interface Scope {
  readonly tables: Map<string, TableName>
  readonly outer: Scope | undefined
}

export interface ColumnName {
  /** In lower case. For an INSERT without a list of columns, its position. */
  readonly name: string | number
  readonly qualifier: string | undefined
  readonly scope: Scope
}

export const scopeIn = (outer: Scope | undefined): Scope => ({ tables: new Map(), outer })

/** The tables in which the server looks for the column, the nearest first. Derived tables are not among them. */
export const tablesAround = ({ qualifier, scope }: ColumnName): Array<TableName> => {
  const found: Array<TableName> = []
  for (let at: Scope | undefined = scope; at !== undefined; at = at.outer) {
    for (const [alias, table] of at.tables) if (qualifier === undefined || qualifier === alias) found.push(table)
  }
  return found
}
