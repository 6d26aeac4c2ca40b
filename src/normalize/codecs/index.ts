import type { Codec } from '../format.js';

/** Those with a sniffer are probed in this order, the most precise first. */
export const CODECS: readonly Codec[] = [];
