import type { Explanation } from './shapes'

/** Names the text that says why the gate decided as it did. */
export function reasonOf({ gate, passages }: Explanation): string {
  if (!passages.length) return 'nothingFound'
  switch (gate.rule) {
    case 'confidence':
    case 'shared_words':
      if (gate.confidence === null) return 'nothingToQuote'
      return gate.isAnswered ? 'sure' : 'unsure'
    case 'off_topic':
      return gate.relevance === null ? 'fewWords' : 'offTopic'
    case 'heading':
      return 'heading'
    case 'record':
      return 'record'
    case 'unknown_code':
      return 'unknownCode'
    case 'needs_every_row':
      return 'needsEveryRow'
  }
}
