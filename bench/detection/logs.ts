import { createHash } from 'node:crypto';

const LINES = 4000;

let drawn = 0;
const bytes = (length: number) =>
  createHash('shake256', { outputLength: length }).update(String(drawn++)).digest();
const below = (limit: number) => bytes(6).readUIntBE(0, 6) % limit;
const pick = (choices: string) => choices.split('|')[below(choices.split('|').length)] ?? '';
const hex = (length: number) => bytes(length).toString('hex').slice(0, length);
const digits = (length: number) =>
  Array.from(bytes(length), (byte, index) => (index ? byte % 10 : 1 + (byte % 9))).join('');
const number = () => digits(1 + below(11));
const uuid = () => [8, 4, 4, 4, 12].map(hex).join('-');
const ip = () => [...bytes(4)].join('.');
const millis = () => 1.7e12 + below(9e10);
const iso = () => new Date(millis()).toISOString();
const clock = () => iso().slice(11, 19);
const path = () =>
  `/${pick('api/v2/orders|users|contact|messages|cards|calls|mobile/feed|static')}/${number()}`;
const agent = () =>
  pick(
    'Mozilla/5.0 (X11; Linux x86_64; rv:128.0) Gecko/20100101 Firefox/128.0|curl/8.5.0|' +
      'Mozilla/5.0 (iPhone; CPU iPhone OS 17_5 like Mac OS X) Mobile/15E148 Safari/604.1|' +
      'Mozilla/5.0 (Linux; Android 14) Chrome/126.0.6478.122 Mobile Safari/537.36',
  );
const event = () =>
  pick(
    `received message ${number()} from partition ${below(32)} at offset ${number()}|` +
      `call to billing failed after ${number()} ns|token refreshed for user ${number()}|` +
      `reached checkpoint ${number()}|cache miss for key session:${hex(32)}|` +
      `wrote ${number()} bytes to segment ${digits(19)}|job ${digits(16)} finished|` +
      `card declined for request ${uuid()}|password reset sent, attempt ${below(9)}`,
  );

/** One line of each kind of log. Their numbers are random, and none is personal or secret. */
const FORMATS: Record<string, () => string> = {
  access: () =>
    `${ip()} - - [12/Mar/2025:${clock()} +0000] "GET ${path()}?ts=${millis()} HTTP/1.1" ` +
    `${pick('200|304|404|502')} ${number()} "-" "${agent()}" 0.${digits(3)}`,
  syslog: () =>
    `Mar 12 ${clock()} web-${below(20)} ` +
    pick(
      `sshd[${digits(5)}]: Failed password for root from ${ip()} port ${digits(5)} ssh2|` +
        `sshd[${digits(5)}]: Accepted publickey for deploy: RSA SHA256:${bytes(32).toString('base64')}|` +
        `systemd[1]: Started user@${digits(4)}.service - User Manager for UID ${digits(4)}.|` +
        `kernel: [${digits(6)}.${digits(6)}] audit(${digits(10)}.${digits(3)}:${number()}): auid=4294967295|` +
        `kernel: [${digits(6)}.${digits(6)}] [${digits(5)}] 0 ${digits(5)} ${number()} ${number()} 0 node|` +
        `postfix/cleanup[${digits(5)}]: ${hex(10)}: message-id=<${digits(14)}.${hex(10)}@mx.example.com>|` +
        `app[${digits(4)}]: ${event()}`,
    ),
  json: () =>
    JSON.stringify({
      level: 30,
      time: millis(),
      trace_id: hex(32),
      span: digits(19),
      requestId: uuid(),
      url: path(),
      durationNs: Number(number()),
      msg: event(),
    }),
  application: () =>
    `${iso().replace('T', ' ').replace('.', ',').slice(0, -1)} ${pick('INFO|WARN|ERROR')} ` +
    `${digits(5)} --- [pool-${below(9)}] c.a.${pick('Contact|Message|Order')}Service : ${event()}`,
  logfmt: () =>
    `ts=${iso()} caller=main.go:${below(900)} pod=api-${hex(10)} rv=${number()} msg="${event()}"`,
};

/** The same made-up logs on every run, by name. */
export function generateLogs(): [name: string, text: string][] {
  drawn = 0;
  return Object.entries(FORMATS).map(([name, line]) => [
    `${name}.log`,
    Array.from({ length: LINES }, line).join('\n'),
  ]);
}
