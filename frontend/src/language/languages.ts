/** Each language by its own name, so that it can be found from any other. */
export const LANGUAGE_NAMES = {
  en: 'English',
  'zh-Hans': '简体中文',
  'zh-Hant': '繁體中文',
  ja: '日本語',
  ko: '한국어',
  fr: 'Français',
  de: 'Deutsch',
  es: 'Español',
  ru: 'Русский',
}

export type Language = keyof typeof LANGUAGE_NAMES

export const LANGUAGES = Object.keys(LANGUAGE_NAMES) as Language[]

/** The first of these language tags that Citewell speaks, or English. */
export function bestLanguage(tags: readonly (string | null | undefined)[]): Language {
  return tags.map(languageOf).find(Boolean) ?? 'en'
}

function languageOf(tag: string | null | undefined): Language | undefined {
  try {
    const { language, script } = new Intl.Locale(tag ?? '').maximize()
    return LANGUAGES.find((each) => each === language || each === `${language}-${script}`)
  } catch {
    return undefined
  }
}

/** The forms that a counted message lists, in their order. */
export const PLURAL_FORMS: Record<Language, Intl.LDMLPluralRule[]> = {
  en: ['one', 'other'],
  'zh-Hans': ['other'],
  'zh-Hant': ['other'],
  ja: ['other'],
  ko: ['other'],
  fr: ['one', 'other'],
  de: ['one', 'other'],
  es: ['one', 'other'],
  ru: ['one', 'few', 'many'],
}

/** Which form a count takes. A message with one form more than its language needs opens with a form for zero. */
export function pluralRule(language: Language): (count: number, written: number) => number {
  const rules = new Intl.PluralRules(language)
  const forms = PLURAL_FORMS[language]
  return (count, written) => {
    const hasZero = written > forms.length
    if (hasZero && count === 0) return 0
    const index = forms.indexOf(rules.select(count))
    return index < 0 ? written - 1 : Math.min(index + Number(hasZero), written - 1)
  }
}
