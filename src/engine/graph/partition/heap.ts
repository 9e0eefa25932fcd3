/** Nodes by gain, highest first, whose gains can be changed while they wait. */
export class GainHeap {
  size = 0;
  readonly gains: Float64Array;
  private readonly nodes: Int32Array;
  /** Where each node is in `nodes`, or -1. */
  private readonly places: Int32Array;

  constructor(nodes: number) {
    this.gains = new Float64Array(nodes);
    this.nodes = new Int32Array(nodes);
    this.places = new Int32Array(nodes).fill(-1);
  }

  has(node: number): boolean {
    return this.places[node] >= 0;
  }

  set(node: number, gain: number): void {
    this.gains[node] = gain;
    this.settle(node, this.has(node) ? this.places[node] : this.size++);
  }

  pop(): number {
    const top = this.nodes[0];
    if (--this.size > 0) this.settle(this.nodes[this.size], 0);
    this.places[top] = -1;
    return top;
  }

  clear(): void {
    while (this.size > 0) this.places[this.nodes[--this.size]] = -1;
  }

  private settle(node: number, start: number): void {
    const { gains, nodes, size } = this;
    let place = start;
    while (place > 0 && gains[nodes[(place - 1) >> 1]] < gains[node]) {
      this.put(nodes[(place - 1) >> 1], place);
      place = (place - 1) >> 1;
    }
    for (let child = 2 * place + 1; child < size; child = 2 * place + 1) {
      if (child + 1 < size && gains[nodes[child + 1]] > gains[nodes[child]]) child++;
      if (gains[nodes[child]] <= gains[node]) break;
      this.put(nodes[child], place);
      place = child;
    }
    this.put(node, place);
  }

  private put(node: number, place: number): void {
    this.nodes[place] = node;
    this.places[node] = place;
  }
}
