/** The token lives in this tab alone. It is no cookie, so no other site can make the browser send it. */
const KEY = 'lacuna-token';

type Listener = (token: string | undefined, refused: boolean) => void;

const listeners = new Set<Listener>();

export function savedToken(): string | undefined {
  return sessionStorage.getItem(KEY) ?? undefined;
}

export function onSession(listener: Listener): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export function signOut(refused = false): void {
  sessionStorage.removeItem(KEY);
  for (const listener of listeners) listener(undefined, refused);
}

/** Takes the token alone, or the whole link that holds it. */
export function signIn(typed: string): void {
  const [, linked] = /#token=(.*)/.exec(typed) ?? [];
  const decoded = linked && new URLSearchParams(`t=${linked.replaceAll('+', '%2B')}`).get('t');
  const token = (decoded ?? typed).trim();
  // Anything else cannot stand in a header.
  if (!/^[ -~]+$/.test(token)) {
    signOut(true);
    return;
  }
  sessionStorage.setItem(KEY, token);
  for (const listener of listeners) listener(token, false);
}

export function takeTokenFromUrl(): void {
  const { hash } = location;
  if (!hash.startsWith('#token=')) return;
  history.replaceState(null, '', '#/overview');
  signIn(hash);
}
