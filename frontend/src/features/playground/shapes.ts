import type { components } from '@/api/schema'

type Schemas = components['schemas']

export type Explanation = Schemas['SearchExplanation']
export type TracedPassage = Schemas['TracedPassage']
export type WeighedQuote = Schemas['WeighedQuote']
