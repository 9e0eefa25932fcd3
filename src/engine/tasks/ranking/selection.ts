// The largest few of many values, without sorting them all.

/** The kth largest, or −∞ if there are fewer. NaN does not count. */
export function kthLargest(values: ArrayLike<number>, k: number): number {
  if (values.length < k) return -Infinity;
  // A heap of the k largest so far, with the least on top.
  const heap = new Float64Array(k).fill(-Infinity);
  for (let i = 0; i < values.length; i++) {
    const value = values[i];
    if (!(value > heap[0])) continue;
    let at = 0;
    for (let child = 1; child < k; child = 2 * at + 1) {
      if (child + 1 < k && heap[child + 1] < heap[child]) child++;
      if (heap[child] >= value) break;
      heap[at] = heap[child];
      at = child;
    }
    heap[at] = value;
  }
  return heap[0];
}
