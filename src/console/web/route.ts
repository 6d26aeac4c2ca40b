import { useLayoutEffect, useState } from 'preact/hooks';

export type Params = Partial<Record<string, string>>;

/** The page and its filters stand in the URL's fragment, so that any view can be linked to. */
export interface Route {
  page: string;
  params: Params;
}

export function queryOf(params: Partial<Record<string, string | number>>): string {
  const query = new URLSearchParams();
  for (const [name, value = ''] of Object.entries(params)) {
    if (value !== '') query.set(name, String(value));
  }
  return query.size > 0 ? `?${query.toString()}` : '';
}

export function link(page: string, params: Params = {}): string {
  return `#/${page}${queryOf(params)}`;
}

export function go(page: string, params: Params = {}): void {
  location.hash = link(page, params);
}

function current(): Route {
  const [, page = 'overview', query] = /^#\/(\w+)(?:\?(.*))?$/.exec(location.hash) ?? [];
  return { page, params: Object.fromEntries(new URLSearchParams(query)) };
}

export function useRoute(): Route {
  const [route, setRoute] = useState(current);
  useLayoutEffect(() => {
    const follow = () => setRoute(current());
    addEventListener('hashchange', follow);
    return () => removeEventListener('hashchange', follow);
  }, []);
  return route;
}
