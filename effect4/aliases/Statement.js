import { Effect } from "effect"
import { dual } from "effect/Function"
import { CurrentTransformer } from "effect/sql/Statement"

export * from "effect/sql/Statement"

export const withTransformer = dual(2, (self, transformer) =>
  Effect.provideService(self, CurrentTransformer, transformer)
)

export const withTransformerDisabled = (self) => withTransformer(self, undefined)
