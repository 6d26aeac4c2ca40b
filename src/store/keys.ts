import { createHmac, hkdfSync } from 'node:crypto';

/** Each use has its own key, derived from one master key. These names are part of stored formats. */
export type KeyPurpose = 'fingerprint' | 'token' | 'vault' | 'vault-index' | 'chain' | 'canary';

export function deriveKey(master: Uint8Array, purpose: KeyPurpose): Buffer {
  return Buffer.from(hkdfSync('sha256', master, '', `lacuna/1/${purpose}`, 32));
}

/** HMAC-SHA-256 over several texts. Each is preceded by its length, so no two lists collide. */
export function keyedHash(key: Uint8Array, ...parts: string[]): Buffer {
  const hmac = createHmac('sha256', key);
  for (const part of parts) hmac.update(`${part.length}:${part}`);
  return hmac.digest();
}

/** The name under which the vault files a user's rows, so that they can be erased together. */
export function vaultOwner(indexKey: Uint8Array, user: string): string {
  return keyedHash(indexKey, 'owner', user).toString('base64url', 0, 16);
}
