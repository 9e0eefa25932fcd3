/** Every 2ᵏ-th item of a stream of unknown length, for the least k that keeps at most `most`. It draws nothing. */
export class EvenSample<Item> {
  items: Item[] = [];
  private seen = 0;
  private stride = 1;

  constructor(private readonly most: number) {}

  add(item: Item): void {
    if (this.seen++ % this.stride !== 0) return;
    this.items.push(item);
    if (this.items.length <= this.most) return;
    this.items = this.items.filter((_, place) => place % 2 === 0);
    this.stride *= 2;
  }
}
