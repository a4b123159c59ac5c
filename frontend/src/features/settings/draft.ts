import type { Settings } from '@/api/types'

export interface SynonymRow {
  phrase: string
  meanings: string
}

const LINES = [
  'suggestedQuestions',
  'blockedInputPatterns',
  'blockedOutputPatterns',
  'toolHosts',
  'approverGroups',
] as const
type Lines = (typeof LINES)[number]

/** The settings in the form that people type them. */
export type Draft = Omit<Settings, 'synonyms' | Lines> & Record<Lines, string> & { synonyms: SynonymRow[] }

export function toDraft(settings: Settings): Draft {
  return {
    ...structuredClone(settings),
    synonyms: Object.entries(settings.synonyms)
      .map(([phrase, meanings]) => ({ phrase, meanings: meanings.join(', ') }))
      .sort((one, other) => one.phrase.localeCompare(other.phrase)),
    ...forLines((key) => settings[key].join('\n')),
  }
}

export function fromDraft(draft: Draft, saved: Settings): Settings {
  const stored = new Map(Object.entries(saved.synonyms))
  const synonyms = new Map<string, string[]>()
  for (const row of draft.synonyms) {
    const phrase = row.phrase.trim()
    // A meaning that was stored through the API may hold a comma, so an untouched row is not split again.
    const meanings =
      stored.get(phrase)?.join(', ') === row.meanings ? stored.get(phrase)! : pieces(row.meanings, /[,，、]/)
    if (phrase) synonyms.set(phrase, [...new Set([...(synonyms.get(phrase) ?? []), ...meanings])])
  }
  return {
    ...draft,
    siteName: draft.siteName.trim(),
    synonyms: Object.fromEntries(synonyms),
    ...forLines((key) => pieces(draft[key], /\n/)),
  }
}

export function isHalfFilled({ phrase, meanings }: SynonymRow): boolean {
  return !phrase.trim() !== !meanings.trim()
}

function forLines<Value>(make: (key: Lines) => Value) {
  return Object.fromEntries(LINES.map((key) => [key, make(key)])) as Record<Lines, Value>
}

export function pieces(text: string, separator: RegExp): string[] {
  return text
    .split(separator)
    .map((piece) => piece.trim())
    .filter(Boolean)
}
