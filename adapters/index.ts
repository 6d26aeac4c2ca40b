import type { Adapter } from '../src/normalize/kit.js';
import { aiStudio } from './ai-studio.js';
import { API_ADAPTERS } from './apis.js';
import { chatgptWeb } from './chatgpt-web/index.js';
import { claudeWeb } from './claude-web/index.js';
import { connectRpc } from './connect-rpc.js';
import { copilotWeb } from './copilot-web.js';
import { cursor } from './cursor/index.js';
import { deepseekWeb } from './deepseek-web.js';
import { geminiWeb } from './gemini-web/index.js';
import { grokWeb } from './grok-web.js';
import { huggingChat } from './huggingchat.js';
import { kimiWeb } from './kimi-web.js';
import { leChat } from './le-chat.js';
import { m365Copilot } from './m365-copilot.js';
import { perplexityWeb } from './perplexity-web.js';
import { poe } from './poe.js';
import { qwenWeb } from './qwen-web.js';
import { windsurf } from './windsurf.js';

/** Where two serve one host, the first with a matching route takes the message. */
export const ADAPTERS: readonly Adapter[] = [
  chatgptWeb,
  claudeWeb,
  geminiWeb,
  cursor,
  aiStudio,
  copilotWeb,
  deepseekWeb,
  grokWeb,
  huggingChat,
  kimiWeb,
  leChat,
  m365Copilot,
  perplexityWeb,
  poe,
  qwenWeb,
  windsurf,
  ...API_ADAPTERS,
  connectRpc,
];
