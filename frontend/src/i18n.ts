import { createI18n } from 'vue-i18n'

import { type Language, LANGUAGES, pluralRule } from '@/language/languages'

type Texts = Record<string, string>

/** English is always at hand, for a language that cannot be fetched. */
export function createAppI18n() {
  const files = import.meta.glob<Texts>('./locales/en/*.json', { eager: true, import: 'default' })
  return createI18n({
    legacy: false,
    locale: 'en',
    fallbackLocale: 'en',
    messages: { en: byFeature(Object.entries(files)) },
    pluralRules: Object.fromEntries(LANGUAGES.map((language) => [language, pluralRule(language)])),
  })
}

export async function fetchMessages(language: Language) {
  const files = import.meta.glob<Texts>(['./locales/*/*.json', '!./locales/en/*'], { import: 'default' })
  const own = Object.entries(files).filter(([path]) => path.startsWith(`./locales/${language}/`))
  return byFeature(await Promise.all(own.map(async ([path, load]) => [path, await load()] as const)))
}

/** Each `locales/<language>/<feature>.json` becomes the keys under `<feature>.`. */
function byFeature(files: (readonly [string, Texts])[]) {
  return Object.fromEntries(files.map(([path, texts]) => [path.replace(/^.*\/|\.json$/g, ''), texts]))
}
