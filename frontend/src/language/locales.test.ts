import { createParser } from '@intlify/message-compiler'
import { describe, expect, test } from 'vitest'

import { LANGUAGES, PLURAL_FORMS } from './languages'

const files = import.meta.glob('../locales/*/*.json', { eager: true, import: 'default' })
const sources = import.meta.glob(['../**/*.{ts,vue}', '!**/*.{test,d}.ts'], {
  eager: true,
  query: '?raw',
  import: 'default',
})
const english = textsOf('en')

function textsOf(language) {
  const flat = (key, value) =>
    typeof value === 'string'
      ? [[key, value]]
      : Object.entries(value).flatMap(([name, each]) => flat(`${key}.${name}`, each))
  const own = Object.entries(files).filter(([path]) => path.includes(`/${language}/`))
  return new Map(own.flatMap(([path, texts]) => flat(path.replace(/^.*\/|\.json$/g, ''), texts)))
}

/** The placeholders of each plural form. Throws where vue-i18n could not compile the text. */
function formsOf(text) {
  const onError = (error) => {
    throw error
  }
  const { body } = createParser({ onError }).parse(text)
  return (body.cases ?? [body]).map(({ items }) => {
    if (items.some((item) => 'modifier' in item || typeof item.key === 'object')) throw new Error("Write @ as {'@'}")
    return [...new Set(items.flatMap((item) => item.key ?? item.index ?? []))].sort()
  })
}

function flawOf(language, text, original) {
  if (!text.trim()) return 'is empty'
  const [forms, originals] = [formsOf(text), formsOf(original)]
  const zeros = Number(originals.length === 3)
  const wanted = originals.length === 1 ? 1 : PLURAL_FORMS[language].length + zeros
  if (forms.length !== wanted) return `has ${forms.length} forms, and needs ${wanted}`
  for (const [index, names] of forms.entries()) {
    const spare = names.filter((name) => !originals.flat().includes(name))
    if (spare.length) return `has the unknown placeholder {${spare}}`
    // The singular may spell its count out only where no other count takes it: Russian's serves 21, and French's 0.
    const isSingular = index === zeros && PLURAL_FORMS[language].length === 2
    const servesZero = language === 'fr' && !zeros && /\b1\b/.test(original)
    const model = index < zeros || (isSingular && !servesZero) ? originals[index] : originals.at(-1)
    const lacking = model.filter((name) => !names.includes(name))
    if (lacking.length) return `lacks {${lacking}} in form ${index + 1}`
  }
}

describe.each(LANGUAGES)('locale:%s:', (language) => {
  const texts = textsOf(language)

  test('has the keys that English has, and no others', () => {
    const missing = [...english.keys()].filter((key) => !texts.has(key))
    const spare = [...texts.keys()].filter((key) => !english.has(key))
    expect([...missing.map((key) => `missing: ${key}`), ...spare.map((key) => `spare: ${key}`)]).toEqual([])
  })

  test('has texts that compile, with the right placeholders and plural forms', () => {
    const flaws = [...texts].flatMap(([key, text]) => {
      try {
        const flaw = english.has(key) && flawOf(language, text, english.get(key))
        return flaw ? `${key} ${flaw}` : []
      } catch (error) {
        return `${key} does not compile: ${error.message}`
      }
    })
    expect(flaws).toEqual([])
  })
})

test.each([
  ['de', 'Seite {seite}', 'Page {page}', 'unknown placeholder'],
  ['de', 'Seite', 'Page {page}', 'lacks {page}'],
  ['ru', '{n} файл | {n} файлов', '1 file | {n} files', 'needs 3'],
  ['ru', '1 файл | {n} файла | {n} файлов', '1 file | {n} files', 'lacks {n} in form 1'],
  ['fr', '1 fichier | {n} fichiers', '1 file | {n} files', 'lacks {n} in form 1'],
  ['ja', '{n} 件', 'no files | 1 file | {n} files', 'needs 2'],
])('in %s, "%s" is a flawed translation', (language, text, original, flaw) => {
  expect(flawOf(language, text, original)).toContain(flaw)
})

test.each(['Write to a@example.com', 'Page {page'])('"%s" does not compile', (text) => {
  expect(() => formsOf(text)).toThrow()
})

test('English has every key that the source names', () => {
  const keys = [...english.keys()]
  const features = [...new Set(keys.map((key) => key.split('.')[0]))].join('|')
  // The first argument of t(), and any other string that reads like a key. A `${…}` in one stands for any text.
  const named = new RegExp(
    `\\bt\\(\\s*(['\`])(.+?)\\1|(['\`])((?:${features})\\.[\\w.-]+(?:\\$\\{[^}]+\\}[\\w.-]*)*)\\3`,
    'g',
  )
  const used = Object.values(sources).flatMap((source) =>
    [...source.matchAll(named)].map((match) => match[2] ?? match[4]),
  )
  const unknown = used.filter((key) => {
    const pattern = new RegExp(
      `^${key
        .replace(/\$\{[^}]+\}/g, '*')
        .replaceAll('.', '\\.')
        .replaceAll('*', '.+')}$`,
    )
    return !keys.some((each) => pattern.test(each))
  })
  expect(used.length).toBeGreaterThan(keys.length / 3)
  expect(unknown).toEqual([])
})
