import type { Examples } from './example.js';

/** A number that counts only near its word, and the same with one digit wrong. */
function checked(word: string, valid: string, invalid: string): Examples {
  return {
    found: [`${word}: «${valid}»`, `It is «${valid}» (${word}).`],
    ignored: [`${word}: ${invalid}`, `total = ${valid.replace(/\D/g, '')};`],
  };
}

export const PII_EXAMPLES: Record<string, Examples> = {
  email: {
    found: [
      'Write to «dana@example.com».',
      'Ask «user@example.com» or <«first.last+tag@mail.corp.co.uk»>',
      "to='«sean.o'brien@firm.ie»'",
      '{"text":"Hi\\n«dana@corp.example»\\nBye"}',
      '请发送到«li.wei@qq.com»谢谢',
      '«ｄａｎａ＠firm．com» and «da\u200bna@firm.com»',
      '«jürgen@müller.de», «иван@почта.рф»',
      'https://firm.com/reset?user=«dana%40firm.com»&step=2',
      'mailto:«dana@firm.com»?subject=Hi',
      'wait...«dana@firm.com».Thanks',
      '«dana@firm.com»:second column',
    ],
    ignored: [
      'git@github.com:acme/widgets.git',
      'scp a deploy@build.acme.com:/srv',
      'ssh -i key.pem admin@build.acme.com',
      'postgres://app:word@db.acme.com/main',
      'logo@2x.png react@18.2.0 @types/node actions/checkout@v4.1.x',
      'Co-authored-by: Bot <noreply@acme.com>',
      'aes256-gcm@openssh.com',
      "login('user@example.com')",
      'info@acme.',
    ],
  },
  phone: {
    found: [
      'It is «+44 20 7946 0958», or «+14155550132».',
      '«(415) 555-0132» «415-555-0133» «1-800-555-0199»',
      '«415.555.0132 ext. 12» and «+1 (415) 555-0132x7»',
      '«+49 (0)30 901820» / «(+33) 1 99 00 12 34»',
      '«+1 415 555 0132» «+1 415 555 0133» 2024',
      'Gent 9000 «0494 12 34 56» office',
      'Try «020 7946 0958» first',
      'Mobile: «5550132»\nOrder: 12345678',
      '{"homePhone": "«4155550132»", "total": 4155550133}',
      '«555 0132» office\n«555 0133»-Fax',
      'Can you ring me on «61 234 567»?',
      'Telefonnummer «030/901820»',
      '电话：«１３８００１３８０００»。',
      '«+44\u00a020\u00a07946\u00a00958»',
    ],
    ignored: [
      'call(1234567890); x = y+14155550132; 1e+3081234',
      'Called on 2024-01-15 10:30:00 +0100',
      'phone released 15.01.2024, in 2019-2020',
      'The phone order number is 12345678',
      'iPhone 12345678',
      'The answer is 123 456 789, in the message at 1705314600',
      'contact 192.168.100.200',
      '+2147483647 +0.1234567',
      'Call a cab to 1200 4410 Main Street',
      'ISBN 978-0-306-40615-7',
    ],
  },
  credit_card: {
    found: [
      '«4111 1111 1111 1111»',
      '«4111111111111111»',
      'Use «5555-5555-5555-4444» or «3782 822463 10005».',
      '«4111 1111 1111 1111» 123 «5555 5555 5555 4444» 12/29',
      'Dana,«4012888888881881»,12/29',
      'card «6250 0000 0000 0000 005»',
      'cardNumber: «501800000009»',
      '卡号«４１１１\u3000１１１１\u3000１１１１\u3000１１１１»です',
      '«4111\u200b1111\u200b1111\u200b1111»',
      'pay%20«4111111111111111»',
    ],
    ignored: [
      'card 4111 1111 1111 1112',
      'card updated at 1700000000004',
      '0.4111111111111111 and 4111111111111111.5',
      '{"id": 4111111111111111}',
      'a4111111111111111f',
      '41111111-1111-1111-8111-501800000009',
      '540F 4111 1111 1111 1111 541A',
      'card 0000 0000 0000 0000',
    ],
  },
  iban: {
    found: [
      'Pay «DE89 3704 0044 0532 0130 00» TODAY',
      '«gb29nwbk60161331926819»',
      '«BE68 5390 0754 7034» from «fr14 2004 1010 0505 0001 3m02 606»',
      '口座«NL91ABNA0417164300»へ',
    ],
    ignored: ['DE89 3704 0044 0532 0130 01', 'DE893704004405320130001', 'ZZ89370400440532013000'],
  },
  us_ssn: {
    found: [
      '«123-45-6789»',
      'It is «078 05 1123».',
      'SSN «123456789»',
      '«123456789» is my social security number',
      '«123\u201145\u20116789»',
    ],
    ignored: [
      '000-45-6789 666-45-6789 123-00-6789 123-45-0000',
      '123456789',
      'part-123-45-6789',
      '123-45-6789-0',
      '12 123 45 6789 10',
    ],
  },
  us_itin: { found: ['«912-70-1234»', 'ITIN «912701234»'], ignored: ['912-93-1234', '912701234'] },
  us_ein: { found: ['Our EIN is «12-3456789»'], ignored: ['12-3456789', 'ein Wert von 123456789'] },
  us_routing_number: checked('routing', '011000015', '011000016'),
  ca_sin: checked('SIN', '130 692 544', '130 692 545'),
  uk_nino: {
    found: ['It is «AB 12 34 56 C».', 'nino «ab123456c»'],
    ignored: ['NINO GB123456C', 'NINO AB123456E'],
  },
  uk_nhs: checked('NHS', '943 476 5919', '943 476 5918'),
  de_tax_id: checked('Steuer-ID', '36 574 261 809', '36 574 261 808'),
  fr_nir: {
    found: ['«2 95 10 99 126 111 93»', 'NIR «253072B07300470»'],
    ignored: ['NIR 2 95 10 99 126 111 92'],
  },
  es_dni: checked('DNI', '54362315K', '54362315Z'),
  es_nie: checked('NIE', 'X2482300W', 'X2482300A'),
  it_fiscal_code: { found: ['Ecco «RCCMNL83S18D969H».'], ignored: ['RCCMNL83S18D969A'] },
  nl_bsn: checked('BSN', '111222333', '111222334'),
  be_national_number: {
    found: ['«85.07.30-033.28»', 'NISS «17073003384»'],
    ignored: ['85.07.30-033.29'],
  },
  pl_pesel: checked('PESEL', '44051401359', '44051401358'),
  se_personnummer: checked('personnummer', '880320-0016', '880320-0018'),
  fi_hetu: { found: ['«131052-308T»', 'hetu «131052A308T»'], ignored: ['hetu 131052-308U'] },
  ch_ahv: { found: ['«756.9217.0769.85»', 'AHV «7569217076985»'], ignored: ['756.9217.0769.84'] },
  br_cpf: {
    found: ['«390.533.447-05»', 'CPF «39053344705»'],
    ignored: ['390.533.447-06', '111.111.111-11'],
  },
  in_aadhaar: checked('Aadhaar', '2341 2341 2346', '2341 2341 2347'),
  in_pan: { found: ['PAN: «ACUPA7085R»', '«ACUPA7085R» is my PAN'], ignored: ['ACUPA7085R'] },
  cn_resident_id: {
    found: ['身份证«360426199101010071»号', '«11010519491231002X»'],
    ignored: ['身份证360426199101010072'],
  },
  jp_my_number: checked('マイナンバー', '6214 9832 0257', '6214 9832 0258'),
  au_tfn: checked('TFN', '123 456 782', '123 456 789'),
  za_id: checked('ID number', '7503305044089', '7503305044088'),
  ip_address: {
    found: [
      'From «203.0.113.7»:443 and [«2001:db8::1»].',
      'http://«10.0.0.5»/a',
      '«::ffff:10.0.0.1»',
    ],
    ignored: [
      '127.0.0.1 0.0.0.0 ::1 :: ::ffff:127.0.0.1',
      '## [1.10.0.0]',
      'version 1.2.3.4',
      '1.2.3.4.5 256.1.1.1',
      'a[1::2] Face::add 10:30:00',
    ],
  },
  person: {
    found: [
      'My name is «Dana van Dijk».',
      'Ask Dr. «Okafor» today',
      'It was «Ana M. Ruiz» again',
      '«Li Wei» said no',
    ],
    ignored: ['Dear Customer', 'The Array Buffer is full'],
  },
  street_address: {
    found: [
      'Ship to «221B Baker Street, Apt. 4» today',
      'in der «Lindenstraße 12»',
      '«12 rue de la Paix», Paris',
    ],
    ignored: ['12 Open Issues', 'sent via Email today'],
  },
  date_of_birth: {
    found: [
      'DOB: «1990-04-12»',
      'She was born on «April 12th, 1990».',
      'Geburtsdatum «12.04.1990»',
    ],
    ignored: ['Released on 1990-04-12'],
  },
  swift_bic: {
    found: ['BIC: «DEUTDEFF500»', 'SWIFT code «NWBKGB2L»'],
    ignored: ['DEUTDEFF500', 'a swift response'],
  },
};
