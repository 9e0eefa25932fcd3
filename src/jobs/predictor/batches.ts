/** Gathers what one turn of the event loop brings. Under load, a write for each message costs more than its answer. */
export function inBatches<Item>(send: (items: Item[]) => void): (item: Item) => void {
  const waiting: Item[] = [];
  return (item) => {
    if (waiting.push(item) === 1) setImmediate(() => send(waiting.splice(0)));
  };
}
