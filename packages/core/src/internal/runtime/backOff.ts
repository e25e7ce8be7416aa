/**
 * A time that doubles with each try, from `first` at try 0 up to `longest`.
 *
 * `Schedule.exponential` can only be stepped by a fiber, and most of our callers are callbacks.
 */
export const backOff =
  (first: number, longest: number) =>
  (tries: number): number =>
    Math.min(first * 2 ** tries, longest)
