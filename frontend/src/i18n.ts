import { createI18n } from 'vue-i18n'

/** Each `locales/en/<feature>.json` becomes the keys under `<feature>.`. */
export function createAppI18n() {
  const files = import.meta.glob<Record<string, string>>('./locales/en/*.json', { eager: true, import: 'default' })
  const en = Object.fromEntries(
    Object.entries(files).map(([path, texts]) => [path.replace(/^.*\/|\.json$/g, ''), texts]),
  )
  return createI18n({ legacy: false, locale: 'en', messages: { en } })
}
