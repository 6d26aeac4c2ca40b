import { useState } from 'preact/hooks';
import { signIn } from './session.js';

export function SignIn({ refused }: { refused: boolean }) {
  const [token, setToken] = useState('');
  const submit = (event: Event) => {
    event.preventDefault();
    signIn(token);
  };
  return (
    <main class="sign-in">
      <form class="card" onSubmit={submit}>
        <img src="icon.svg" alt="" width="40" height="40" />
        <h1>Sign in to Lacuna</h1>
        <p class="muted">
          Paste the admin token, or the whole link, that Lacuna printed when it started.
        </p>
        <label class="field">
          Admin token
          <input
            type="password"
            autocomplete="off"
            autofocus
            required
            aria-invalid={refused}
            value={token}
            onInput={(event) => setToken(event.currentTarget.value)}
          />
        </label>
        {refused && (
          <p class="refusal" role="alert">
            That token was not accepted. It may have changed with a restart.
          </p>
        )}
        <button class="button primary">Sign in</button>
      </form>
    </main>
  );
}
