import { render } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';
import { useRoute } from './route.js';
import { onSession, savedToken, takeTokenFromUrl } from './session.js';
import { Shell } from './shell.js';
import { SignIn } from './sign-in.js';
import { applyTheme } from './theme.js';

function App() {
  const route = useRoute();
  const [session, setSession] = useState({ token: savedToken(), refused: false });
  useLayoutEffect(() => onSession((token, refused) => setSession({ token, refused })), []);
  if (session.token === undefined) return <SignIn refused={session.refused} />;
  return <Shell key={session.token} route={route} />;
}

applyTheme();
takeTokenFromUrl();
addEventListener('hashchange', takeTokenFromUrl);
render(<App />, document.getElementById('app') ?? document.body);
