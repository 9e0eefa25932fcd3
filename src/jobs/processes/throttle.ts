/** Runs an action at once when it is asked for, unless it ran in the last `ms`; then once, when they have passed. */
export class Throttle {
  #ranAt = -Infinity;
  #timer?: NodeJS.Timeout;

  constructor(
    private readonly ms: number,
    private readonly action: () => void,
  ) {}

  request(): void {
    const wait = this.#ranAt + this.ms - performance.now();
    if (wait <= 0) this.runNow();
    else this.#timer ??= setTimeout(() => this.runNow(), wait);
  }

  runNow(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.#ranAt = performance.now();
    this.action();
  }
}
