import type { SettingInfo, Settings } from '@/api/types'

export type Key = keyof Settings

/** `text` names the label under `settings.`. Its hint has the same name and `Hint`. */
export type Field = SettingInfo & { key: Key; text: string }

const LAYOUT: Record<string, Partial<Record<Key, string>>> = {
  site: { siteName: 'name' },
  portal: {
    guestAccess: 'guestAccess',
    guestQuestionsPerMinute: 'rate',
    userQuestionsPerMinute: 'userRate',
    suggestedQuestions: 'suggestions',
  },
  synonyms: { synonyms: 'title' },
  evidence: { answerThreshold: 'answer', gateThresholds: 'gate' },
  search: named('candidates', 'passages', 'rrfK'),
  written: named('allowGeneralKnowledge', 'showDetails', 'memoryMessages'),
  guards: named('timeBudgetSeconds', 'toolTimeoutSeconds', 'maxSteps', 'maxSimilarCalls', 'maxRetrievalMisses'),
  guardrails: named('blockedInputPatterns', 'blockedOutputPatterns', 'maskPersonalData', 'reviewForBias', 'logCalls'),
  tools: named('approvalHours', 'approverGroups', 'toolHosts'),
  plans: named('planTimeBudgetSeconds', 'planDepthLimit', 'planFormDays', 'openPlanRunsPerCaller'),
  retention: { retentionDays: 'days', collectRefusals: 'collectRefusals' },
}

const ANSWERING = ['synonyms', 'evidence', 'search', 'written', 'guards', 'guardrails']

export const shapesAnswers = (key: Key) => ANSWERING.some((group) => key in LAYOUT[group]!)

/** The text under `settings.` that names a setting. */
export function labelOf(key: string): string | undefined {
  const group = Object.keys(LAYOUT).find((name) => key in LAYOUT[name]!)
  return group && `${group}.${LAYOUT[group]![key as Key]}`
}

/** The page's groups, with the kinds, defaults and limits that the server gives. */
export function groupFields(described: SettingInfo[]): Record<string, Field[]> {
  const byKey = new Map(described.map((info) => [info.key, info]))
  return Object.fromEntries(
    Object.entries(LAYOUT).map(([group, texts]) => [
      group,
      Object.entries(texts).map(([key, text]) => ({ ...byKey.get(key)!, key: key as Key, text: `${group}.${text}` })),
    ]),
  )
}

function named(...keys: Key[]) {
  return Object.fromEntries(keys.map((key) => [key, key]))
}
