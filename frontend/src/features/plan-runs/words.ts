import { useI18n } from 'vue-i18n'

import type { PlanRun } from '@/api/types'

const UNITS = [
  ['minute', 60_000],
  ['second', 1000],
] as const

export function useRunWords() {
  const { t, n, d } = useI18n()
  return {
    when: (time: string) => d(new Date(time), { dateStyle: 'medium', timeStyle: 'short' }),
    exactly: (time: string) => d(new Date(time), { dateStyle: 'medium', timeStyle: 'medium' }),
    duration(milliseconds: number) {
      const [unit, size] = UNITS.find(([, size]) => milliseconds >= size) ?? ['millisecond', 1]
      return n(milliseconds / size, { style: 'unit', unit, maximumFractionDigits: 1 })
    },
    tokens: ({ input, output }: PlanRun['tokens']) =>
      input + output ? t('planRuns.tokens', { input: n(input), output: n(output) }) : '',
  }
}
