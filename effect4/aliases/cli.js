import { Command as Stock, Flag } from "effect/cli"

export const Command = {
  ...Stock,
  run:
    (command, { version }) =>
    (argv) =>
      Stock.runWith(command, { version })(argv.slice(2))
}

export const Options = {
  ...Flag,
  boolean: (name) => Flag.withDefault(Flag.Boolean(name), false),
  choice: Flag.Literals,
  integer: Flag.Int,
  text: Flag.String
}
