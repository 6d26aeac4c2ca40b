export type Direction = 'request' | 'response';

export type Role = 'system' | 'user' | 'assistant' | 'tool';

export type PayloadKind =
  | 'ai-chat'
  | 'ai-completion'
  | 'ai-embedding'
  | 'ai-image'
  | 'http-json'
  | 'http-text'
  | 'http-form'
  | 'http-multipart'
  | 'http-sse'
  | 'http-binary';

export interface BinaryRef {
  size: number;
  contentType?: string;
  sha256: string;
}

export type ContentBlock =
  | { type: 'text' | 'reasoning'; text: string }
  | { type: 'tool_use'; toolUse: { callId?: string; name?: string; input: unknown } }
  | { type: 'tool_result'; toolResult: { callId?: string; output: string } }
  | { type: 'image_ref'; imageRef: BinaryRef };

export interface Message {
  role: Role;
  content: ContentBlock[];
  finishReason?: string;
}

export interface ToolDefinition {
  name: string;
  description?: string;
  parameters?: unknown;
}

export interface Params {
  temperature?: number;
  topP?: number;
  topK?: number;
  maxTokens?: number;
  stop?: string[];
}

/** OpenAI's convention: cached tokens are part of the prompt, and reasoning of the completion. */
export interface Usage {
  promptTokens?: number;
  completionTokens?: number;
  totalTokens?: number;
  cacheReadTokens?: number;
  cacheCreationTokens?: number;
  reasoningTokens?: number;
}

export interface SseFrameView {
  event?: string;
  data?: unknown;
  dataText?: string;
}

export interface BodyView {
  text?: string;
  json?: unknown;
  form?: Record<string, string>;
  binaryRef?: BinaryRef;
  sseFrames?: SseFrameView[];
  sseTruncated?: boolean;
}

/** One message in one shape, whichever service it was written for. */
export interface NormalizedPayload {
  kind: PayloadKind;
  protocol: string;
  model?: string;
  stream?: boolean;
  messages?: Message[];
  tools?: ToolDefinition[];
  params?: Params;
  usage?: Usage;
  finishReason?: string;
  inputs?: string[];
  http?: { bodyView: BodyView };
  /** The share of the input that the decoder recognised. It never decides what is scanned. */
  confidence: number;
  detectedSpec: string;
  /** Set when the host picked the decoder, whatever the confidence. */
  selectionEvidence?: 'host';
  /** Why some or all of the body could not be read. */
  unreadable?: string;
}

/**
 * `content` was labelled by a codec, `residue` was claimed by nobody, and `signed` was signed by the
 * vendor, so it is never edited. Opaque leaves have no segment.
 */
export type LeafPolicy = 'content' | 'residue' | 'signed';

/** A text that hooks scan. Offsets into it are UTF-16 code units, half open. */
export interface Segment {
  readonly address: string;
  readonly text: string;
  readonly policy: LeafPolicy;
  readonly role?: Role;
  /** The name that the text stands under, such as a JSON key. It is context for detection. */
  readonly key?: string;
}
