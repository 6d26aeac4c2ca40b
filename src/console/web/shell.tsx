import { useEffect, useState } from 'preact/hooks';
import type { Status } from '../views.js';
import { useGet, type Remote } from './api.js';
import { capitalized, date } from './format.js';
import { OverviewPage } from './overview/page.js';
import { Icon } from './parts/icon.js';
import { Notice } from './parts/states.js';
import { PolicyPage } from './policy/page.js';
import { PlaygroundPage } from './policy/playground.js';
import { link, type Route } from './route.js';
import { signOut } from './session.js';
import { StatusContext } from './status.js';
import { applyTheme, savedTheme, THEMES } from './theme.js';
import { TrafficPage } from './traffic/page.js';

const PAGES = [
  { id: 'overview', Page: OverviewPage },
  { id: 'traffic', Page: TrafficPage },
  { id: 'policy', Page: PolicyPage },
  { id: 'playground', Page: PlaygroundPage },
] as const;

const STATUS_MS = 5000;
const CA_WARNING_MS = 30 * 86_400_000;

function Health({ value, error }: Remote<Status>) {
  if (error) return <p class="health blocked">Not connected</p>;
  if (!value) return null;
  const working = value.mode === 'enforce' ? 'Enforcing' : 'Monitoring';
  const tone = value.mode === 'enforce' ? 'redacted' : 'flagged';
  return (
    <div class="status">
      <p class={`health ${value.ready ? tone : 'blocked'}`}>
        {value.ready ? working : 'Not ready'}
      </p>
      <dl>
        <dt>Proxy</dt>
        <dd title={value.proxy}>{value.proxy}</dd>
        <dt>Policy</dt>
        <dd title={value.policy}>{value.policy.slice(0, 8)}</dd>
        <dt>CA until</dt>
        <dd>{date(value.caExpires)}</dd>
      </dl>
    </div>
  );
}

function Warnings({ ready, reason, caExpires }: Status) {
  return (
    <>
      {!ready && <Notice tone="blocked">Lacuna is not ready: {reason}.</Notice>}
      {Date.parse(caExpires) - Date.now() < CA_WARNING_MS && (
        <Notice tone="flagged">
          The certificate authority is valid until {date(caExpires)}. After that, clients refuse
          every inspected connection.
        </Notice>
      )}
    </>
  );
}

function Preferences() {
  const [theme, setTheme] = useState(savedTheme);
  useEffect(() => applyTheme(theme), [theme]);
  return (
    <div class="preferences">
      <div class="segments" role="group" aria-label="Theme">
        {THEMES.map((name) => (
          <button
            aria-label={`${capitalized(name)} theme`}
            title={`${capitalized(name)} theme`}
            aria-pressed={name === theme}
            onClick={() => setTheme(name)}
          >
            <Icon name={name} />
          </button>
        ))}
      </div>
      <button class="button quiet" onClick={() => signOut()}>
        Sign out
      </button>
    </div>
  );
}

export function Shell({ route }: { route: Route }) {
  const status = useGet<Status>('status', STATUS_MS);
  const { id: shown, Page } = PAGES.find(({ id }) => id === route.page) ?? PAGES[0];
  useEffect(() => {
    document.title = `${capitalized(shown)} · Lacuna`;
    scrollTo(0, 0);
  }, [shown]);
  return (
    <StatusContext.Provider value={status.value}>
      <div class="shell">
        <aside class="sidebar">
          <p class="brand">
            <img src="icon.svg" alt="" width="26" height="26" /> Lacuna
          </p>
          <nav aria-label="Pages">
            {PAGES.map(({ id }) => (
              <a href={link(id)} aria-current={id === shown && 'page'}>
                <Icon name={id} /> {capitalized(id)}
              </a>
            ))}
          </nav>
          <Health {...status} />
          <Preferences />
        </aside>
        <main class="page">
          {status.value && <Warnings {...status.value} />}
          <Page params={route.params} />
        </main>
      </div>
    </StatusContext.Provider>
  );
}
