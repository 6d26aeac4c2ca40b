import { gunzipSync } from 'node:zlib';
import protobufjs from 'protobufjs';
import { unenvelope } from '../support/peel.js';

/** The services' messages, as far as the samples fill them. */
const { root } = protobufjs.parse(`syntax = "proto3";
  message Text { string text = 1; }
  message Empty {}

  message ClaudeAction {
    message Header { string conversation = 2; }
    message File { string name = 1; string type = 3; string content = 4; }
    message Send { string id = 1; string answer = 2; string prompt = 3; repeated File files = 15; }
    Header header = 1;
    Send send = 2;
  }

  message GeminiUp {
    message Send { Text prompt = 1; string blob = 4; string id = 5; }
    message Options { Send send = 1; }
    message Session { Options options = 5; }
    message Setup { Session session = 8; }
    message Turn { Text prompt = 9; }
    Setup setup = 1;
    Turn turn = 2;
  }

  message GeminiRequest {
    message Part { string text = 2; }
    message Content { repeated Part parts = 1; string role = 2; }
    string model = 1;
    repeated Content contents = 2;
    Content system = 8;
  }

  message CursorAgent {
    message Selected { repeated Text files = 4; }
    message Typed { string text = 1; string id = 2; Selected selected = 3; string rich = 8; }
    message Rule { string path = 1; string text = 2; }
    message Context { repeated Rule rules = 2; }
    message Said { Typed message = 1; Context context = 2; }
    message Action { Said said = 1; }
    message State { repeated bytes prompts = 1; repeated bytes turns = 8; }
    message Run { State state = 1; Action action = 2; Empty tools = 4; string id = 5; Text model = 9; }
    message Read { Rule file = 1; }
    message Result { uint32 id = 1; Read read = 7; }
    Run run = 1;
    Result result = 2;
    Empty heartbeat = 7;
  }

  message CursorAppend { string hex = 1; Text request = 2; CursorAgent raw = 4; }

  message CursorChat {
    message Attached { string path = 1; repeated string lines = 3; }
    message Typed { string text = 1; uint32 role = 2; repeated Attached files = 3; string rich = 57; }
    message File { string path = 1; string text = 2; }
    message Request { repeated Typed messages = 1; Text model = 5; File file = 15; }
    Request request = 1;
  }`);

const message = (type: string) => (bytes: Buffer) => root.lookupType(type).decode(bytes).toJSON();
const stream = (type: string) => (bytes: Buffer) => unenvelope(bytes).map(message(type));
const json = (bytes: Buffer | string) => JSON.parse(bytes.toString());
const form = (bytes: Buffer) => Object.fromEntries(new URLSearchParams(bytes.toString()));

function append(bytes: Buffer) {
  const { hex, ...rest } = message('CursorAppend')(bytes);
  return { ...rest, hex: hex && message('CursorAgent')(Buffer.from(hex, 'hex')) };
}

/** For each sample request, a strict decoder that shares no code with the proxy. */
export const READ_BACK: Record<string, (bytes: Buffer) => unknown> = {
  'chatgpt-conversation-request': json,
  'chatgpt-guest-form-request': form,
  'claude-completion-request': json,
  'claude-completion-gzip-request': (bytes) => json(gunzipSync(bytes)),
  'claude-rpc-request': message('ClaudeAction'),
  'gemini-streamgenerate-request': (bytes) => {
    const fields = form(bytes);
    return { ...fields, 'f.req': json(json(fields['f.req'])[1]) };
  },
  'gemini-batchexecute-request': (bytes) => {
    const fields = form(bytes);
    const [[[call, args, ...rest]]] = json(fields['f.req']);
    return { ...fields, 'f.req': [call, json(args), ...rest] };
  },
  'gemini-webchannel-request': (bytes) =>
    Object.entries(form(bytes)).map(([name, value]) =>
      name.startsWith('req') ? message('GeminiUp')(Buffer.from(value, 'base64')) : value,
    ),
  'cursor-agent-run-req': stream('CursorAgent'),
  'cursor-agent-run-req-gzip': stream('CursorAgent'),
  'cursor-bidiappend-binary-req': append,
  'cursor-bidiappend-hex-req': append,
  'cursor-unified-chat-req': stream('CursorChat'),
  'grpc-gemini-generatecontent-req': stream('GeminiRequest'),
};
