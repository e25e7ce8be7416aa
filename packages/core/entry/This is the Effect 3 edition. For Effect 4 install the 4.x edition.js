// On Effect 4 the imports fail before any code can run. This one fails first, and the error quotes this file's name.
import "effect/Either" // For Effect 4, install the 4.x edition: `pnpm tarballs` writes it to out/effect4/.

export * from "../dist/index.js"
