import { shallowRef } from 'vue'

import { bestLanguage } from '@/language/languages'
import english from '@/locales/en/widget.json'

/** Only English is in the script, which so stays small however many languages there are. */
export function textsIn(url: string, chosen: string | undefined) {
  const language = bestLanguage([chosen, document.documentElement.lang, ...navigator.languages])
  const texts = shallowRef(english)
  if (language !== 'en') {
    fetch(`${url}widget/${language}.json`, { credentials: 'omit' })
      .then(async (response) => response.ok && (texts.value = { ...english, ...(await response.json()) }))
      .catch((error) => console.warn('Citewell: the widget stays in English.', error))
  }
  const t = (key: keyof typeof english, values: Record<string, unknown> = {}) =>
    texts.value[key].replace(/\{(\w+)\}/g, (_, name: string) => String(values[name]))
  return { language, t }
}
