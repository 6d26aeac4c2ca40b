interface Shell {
  set(name: string, value: string): string;
  unset(name: string): string;
}

/** Every value is written in single quotes, where neither shell expands anything. */
export const SHELLS = {
  sh: {
    set: (name, value) => `export ${name}=${shQuoted(value)}`,
    unset: (name) => `unset ${name}`,
  },
  powershell: {
    set: (name, value) => `$env:${name} = '${powershellText(value)}'`,
    unset: (name) => `Remove-Item Env:${name} -ErrorAction SilentlyContinue`,
  },
} satisfies Record<string, Shell>;

export type ShellName = keyof typeof SHELLS;

export function shQuoted(value: string): string {
  return `'${value.replaceAll("'", "'\\''")}'`;
}

/**
 * PowerShell reads our output line by line in the console's code page, and takes curly quotes for
 * quotes. So all but printable ASCII is written by its number.
 */
function powershellText(value: string): string {
  return value
    .replaceAll("'", "''")
    .replace(/[^ -~]/g, (unit) => `' + [char]${unit.charCodeAt(0)} + '`);
}
