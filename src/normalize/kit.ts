/** All that an adapter may use. docs/adapters.md shows how. */
export type { MessageReading } from '../payload/message-reading.js';
export type { Role } from '../payload/payload.js';
export type { Reading } from '../payload/reading.js';
export { form, looksLikeForm } from '../wire/containers/form.js';
export { json, openJsonTree } from '../wire/containers/json.js';
export { protobuf } from '../wire/containers/protobuf.js';
export { base64, hex } from '../wire/containers/radix.js';
export { framesOf, type Frame } from '../wire/framing.js';
export { counted } from '../wire/framings/counted.js';
export { envelopes } from '../wire/framings/envelopes.js';
export { jsonValues } from '../wire/framings/json-values.js';
export { sse, sseFrame } from '../wire/framings/sse.js';
export { join } from '../wire/join.js';
export type { WireNode } from '../wire/node.js';
export type { Answer, Channel } from './answer.js';
export { scoreDocument, scoreSignals } from './confidence.js';
export {
  jsonReply,
  type Adapter,
  type AnswerFormat,
  type Format,
  type FrameReader,
  type LocalReply,
  type Meta,
  type Refusal,
  type Refuse,
} from './format.js';
export { isConnectGet, rpcAbort, rpcFramings, rpcMessages, rpcProtocol, rpcRefuse } from './rpc.js';
export { anthropicAbort, anthropicReader } from './codecs/anthropic-answer.js';
export { bedrockConverse } from './codecs/bedrock-converse.js';
export { bedrockInvoke } from './codecs/bedrock-invoke.js';
export { anthropicRefuse } from './codecs/anthropic.js';
export { openaiRefuse } from './codecs/openai-error.js';
export { bedrockRefuse, cohereRefuse, geminiRefuse, ollamaRefuse } from './codecs/vendor-errors.js';
export { nestedJsonArray } from '../wire/framings/json-values.js';
export { numberedLines } from '../wire/framings/numbered-lines.js';
export { declareAnswer } from './declare-answer.js';
export { finder } from './declare-path.js';
export { declareRequest } from './declare-request.js';
export { answerDraft, pageReply, savedChats } from './declare-routes.js';
export { LRUCache } from 'lru-cache';
export { isSentinel } from '../wire/framing.js';
export { aside, shownAnswer, typedFields } from './page.js';
export { contentIn, isString, strings, stringsIn } from './schemaless.js';
export { ACCOUNT_ROUTES, voiceCall } from './site-routes.js';
export { multipartUpload, rawUpload } from './upload.js';
export { flatPrompt, openaiCompletions, openaiEmbeddings } from './codecs/openai-completions.js';
