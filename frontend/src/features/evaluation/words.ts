import { useI18n } from 'vue-i18n'

import type { Rate, SetRun } from './shapes'

export function useReportWords() {
  const { t, n } = useI18n()
  const percent = (share: number | null) => (share === null ? '–' : n(share, { style: 'percent' }))
  const range = ({ low, high }: Rate) => t('evaluation.report.range', { low: percent(low), high: percent(high) })
  return {
    percent,
    range,
    asker: ({ user, collections }: SetRun) =>
      [user ? t('evaluation.run.asUser', { name: user }) : t('evaluation.run.asGuest'), collections?.join(', ')]
        .filter(Boolean)
        .join(' · '),
  }
}
