/** Seeded random numbers: a counter through MurmurHash3's finalizer. */
export class Draws {
  constructor(seed) {
    this.state = Math.imul(seed + 1, 0x2c1b3c6d);
  }

  /** Strictly between 0 and 1. */
  uniform() {
    this.state = (this.state + 0x9e3779b9) | 0;
    let bits = Math.imul(this.state ^ (this.state >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return (((bits ^ (bits >>> 16)) >>> 0) + 0.5) / 2 ** 32;
  }

  chance(probability) {
    return this.uniform() < probability;
  }

  below(count) {
    return Math.floor(this.uniform() * count);
  }

  /** Number r comes in proportion to 1/√r, as popular things do. */
  skewed(count) {
    return Math.floor(this.uniform() ** 2 * count);
  }

  oneOf(values) {
    return values[this.below(values.length)];
  }

  normal() {
    return Math.sqrt(-2 * Math.log(this.uniform())) * Math.cos(2 * Math.PI * this.uniform());
  }

  logNormal(median, spread) {
    return median * Math.exp(spread * this.normal());
  }

  exponential(mean) {
    return -mean * Math.log(this.uniform());
  }

  poisson(mean) {
    let count = 0;
    for (let waited = this.exponential(1); waited < mean; waited += this.exponential(1)) count++;
    return count;
  }
}
