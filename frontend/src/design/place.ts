import { useI18n } from 'vue-i18n'

/** Says where in its document a passage stands: "Leave › Annual leave · Page 2". */
export function usePlace() {
  const { t } = useI18n()
  return ({ heading, page }: { heading: string[]; page: number | null }) =>
    [heading.join(' › '), page && t('common.page', { page })].filter(Boolean).join(' · ')
}
