import { expect, test } from 'vitest'

import { fromDraft, toDraft } from './draft'

const saved = {
  siteName: 'Handbook',
  synonyms: { hq: ['Portland, Maine'] },
  suggestedQuestions: ['One?', 'Two?'],
  blockedInputPatterns: ['a{1,2}', 'b'],
  blockedOutputPatterns: [],
  toolHosts: ['api.example.com'],
  approverGroups: ['Finance, Europe'],
  passages: 5,
}

test('untouched settings come back the same, commas included', () => {
  expect(fromDraft(toDraft(saved), saved)).toEqual(saved)
})

test('typed rows are trimmed, split and merged', () => {
  const synonyms = [
    { phrase: ' pto ', meanings: 'annual leave, holiday,' },
    { phrase: '', meanings: '' },
    { phrase: 'pto', meanings: 'holiday，休假' },
  ]
  expect(fromDraft({ ...toDraft(saved), synonyms }, saved).synonyms).toEqual({
    pto: ['annual leave', 'holiday', '休假'],
  })
})
