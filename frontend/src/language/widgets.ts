import type { NDateLocale, NLocale } from 'naive-ui'

import type { Language } from './languages'

export interface WidgetTexts {
  locale: NLocale
  dateLocale: NDateLocale
}

/** Naive UI's own texts and calendars, which are English unless replaced. */
export async function fetchWidgetTexts(language: Exclude<Language, 'en'>): Promise<WidgetTexts> {
  const [texts, dates] = await Promise.all(FILES[language]())
  return { locale: texts.default, dateLocale: dates.default }
}

const FILES = {
  'zh-Hans': () => [import('naive-ui/es/locales/common/zhCN'), import('naive-ui/es/locales/date/zhCN')] as const,
  'zh-Hant': () => [import('naive-ui/es/locales/common/zhTW'), import('naive-ui/es/locales/date/zhTW')] as const,
  ja: () => [import('naive-ui/es/locales/common/jaJP'), import('naive-ui/es/locales/date/jaJP')] as const,
  ko: () => [import('naive-ui/es/locales/common/koKR'), import('naive-ui/es/locales/date/koKR')] as const,
  fr: () => [import('naive-ui/es/locales/common/frFR'), import('naive-ui/es/locales/date/frFR')] as const,
  de: () => [import('naive-ui/es/locales/common/deDE'), import('naive-ui/es/locales/date/deDE')] as const,
  es: () => [import('naive-ui/es/locales/common/esES'), import('naive-ui/es/locales/date/esES')] as const,
  ru: () => [import('naive-ui/es/locales/common/ruRU'), import('naive-ui/es/locales/date/ruRU')] as const,
}
