// On Effect 3 the imports fail before any code can run. This one fails first, and the error quotes this file's name.
import "effect/Result" // For Effect 3, install the 0.x edition: `pnpm tarballs` writes it to out/.

export * from "../dist/index.js"
