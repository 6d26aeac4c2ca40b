import type { Codec } from '../format.js';
import { anthropicMessages } from './anthropic.js';
import { openaiChat } from './openai-chat.js';
import { openaiResponses } from './openai-responses.js';

/** Those with a sniffer are probed in this order, the most precise first. */
export const CODECS: readonly Codec[] = [anthropicMessages, openaiChat, openaiResponses];
