import { setFlagsFromString } from 'node:v8';

/** From this many open exchanges, until there are half as many, the heap is kept tight. */
const CROWDED = 256;
const CROWDED_GROWTH_PERCENT = 15;

/**
 * Sets V8's collector up for a proxy, and returns the function to tell of the number of open exchanges.
 * docs/performance.md says what each setting costs and saves.
 */
export function tuneHeap(): (open: number) => void {
  // A large body's nodes outlive one collection, so V8 would make all nodes in the old generation,
  // where they keep their texts alive long after the request.
  setFlagsFromString('--no-allocation-site-pretenuring');
  let crowded = false;
  return (open) => {
    if (crowded ? open >= CROWDED / 2 : open < CROWDED) return;
    crowded = !crowded;
    // Left to itself, V8 lets garbage grow to three times what all those streams hold.
    setFlagsFromString(`--heap-growing-percent=${crowded ? CROWDED_GROWTH_PERCENT : 0}`);
  };
}
