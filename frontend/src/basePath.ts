/** Empty, or like `/kb`. The server writes it into the page. */
export const BASE_PATH = globalThis.document?.documentElement.dataset.basePath ?? ''

/** For an `href` or a `src`. The API client and the router add the base path themselves. */
export const appPath = (path: string) => BASE_PATH + path

export const appUrl = (path = '') => location.origin + appPath(path)
