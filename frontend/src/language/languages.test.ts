import { expect, test } from 'vitest'

import { createAppI18n } from '@/i18n'

import { bestLanguage } from './languages'

test.each([
  [['zh-TW'], 'zh-Hant'],
  [['zh-HK'], 'zh-Hant'],
  [['zh-Hant'], 'zh-Hant'],
  [['zh-Hans-HK'], 'zh-Hans'],
  [['zh'], 'zh-Hans'],
  [['de-AT', 'en'], 'de'],
  [[null, 'not a tag', 'pt-BR', 'es-419'], 'es'],
  [['tlh'], 'en'],
  [[], 'en'],
])('a browser that wants %j gets %s', (tags, language) => {
  expect(bestLanguage(tags)).toBe(language)
})

test.each([
  ['ru', 'one | few | many', { 0: 'many', 1: 'one', 3: 'few', 5: 'many', 11: 'many', 21: 'one', 22: 'few' }],
  ['ru', 'zero | one | few | many', { 0: 'zero', 1: 'one', 2: 'few', 12: 'many', 101: 'one' }],
  ['fr', 'one | other', { 0: 'one', 1: 'one', 2: 'other', 1_000_000: 'other' }],
  ['en', 'one | other', { 0: 'other', 1: 'one', 2: 'other' }],
  ['en', 'zero | one | other', { 0: 'zero', 1: 'one', 21: 'other' }],
  ['ja', 'zero | other', { 0: 'zero', 1: 'other', 2: 'other' }],
])('in %s, a count takes its form from "%s"', (locale, message, forms) => {
  const { global: i18n } = createAppI18n()
  i18n.setLocaleMessage(locale, { message })
  i18n.locale.value = locale
  for (const [count, form] of Object.entries(forms)) expect(i18n.t('message', Number(count)), count).toBe(form)
})
